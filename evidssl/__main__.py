"""`python -m evidssl` is the `evidssl` command."""

from evidssl.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
