project:
  type: website
  output-dir: _docs

format:
  html:
    theme: default
    toc: true
    html-math-method: mathml  # drawn by the browser, so equations need no network
    css: styles.css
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
      - {section: Experiments, contents: experiments/*.ipynb}
      - {section: "Source: basics", contents: basics/*.ipynb}
      - {section: "Source: scenes", contents: scenes/*.ipynb}
      - {section: "Source: models", contents: models/*.ipynb}
      - {section: "Source: learning", contents: learning/*.ipynb}
      - section: "Source: use"
        contents:
          - {section: Locating, contents: use/1_locating/*.ipynb}
          - {section: Your own array, contents: use/2_own_array/*.ipynb}
          - {section: Commands, contents: use/3_commands/*.ipynb}
          - {section: Studies, contents: use/4_studies/*.ipynb}
          - {section: Explorers, contents: use/5_explorers/*.ipynb}
      - contributing.ipynb
