project:
  type: website
  output-dir: _docs

format:
  html:
    theme: default
    toc: true
    html-math-method: mathml  # drawn by the browser, so equations need no network
    css: styles.css
    include-after-body: site.html  # row names that stay in view, and the first result of common searches
    code-overflow: wrap
    grid: {body-width: 980px}

website:
  title: evidssl
  search: true
  page-navigation: true
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - index.ipynb
      - {section: The book, contents: book/*.ipynb}
      - {section: How to, contents: howto/*.ipynb}
      - results.ipynb
      - guide.ipynb
      - api.ipynb
      - glossary.ipynb
      - {section: Experiments, contents: experiments/*.ipynb}
      - {section: "Source: basics", contents: basics/*.ipynb}
      - {section: "Source: inference", contents: inference/*.ipynb}
      - {section: "Source: separation", contents: separation/*.ipynb}
      - {section: "Source: diagnostics", contents: diagnostics/*.ipynb}
      - {section: "Source: scenes", contents: scenes/*.ipynb}
      - {section: "Source: scenes/protocols", contents: scenes/protocols/*.ipynb}
      - {section: "Source: models", contents: models/*.ipynb}
      - {section: "Source: models/steernet", contents: models/steernet/*.ipynb}
      - {section: "Source: models/baselines", contents: models/baselines/*.ipynb}
      - {section: "Source: learning", contents: learning/*.ipynb}
      - {section: "Source: use", contents: use/*.ipynb}
      - {section: "Source: studies", contents: studies/*.ipynb}
      - {section: "Source: cli", contents: cli/*.ipynb}
      - contributing.ipynb
