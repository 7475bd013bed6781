"""`python -m evidssl` is the `evidssl` command."""

from evidssl.use.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
