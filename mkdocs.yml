site_name: graphtide
site_description: Probabilistic modelling of networks that change
# Plain .html links, so that the site opens from a folder with no server.
use_directory_urls: false
exclude_docs: "*.py\n__pycache__/"
hooks: [docs/generate.py]
watch: [README.md, CHANGELOG.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  # Otherwise the fonts come from another host.
  font: false
  icon:
    logo: material/graph-outline
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
extra_css: [style.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
      toc_depth: 2

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: google
            filters: ["!^_"]
            members_order: source
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Start:
      - Home: index.md
      - install.md
      - tutorial.md
      - report.md
      - results.md
      - glossary.md
      - changelog.md
      - licence.md
  - Questions:
      - Data: [input.md, two-modes.md, networks.md, probabilistic.md, generators.md]
      - Growth:
          [growth.md, search.md, twins.md, hidden-factors.md, regimes.md, attachment.md, forecasts.md,
           power-laws.md, peers.md]
      - Events: [events.md, event-forecasts.md, link-ends.md, event-simulation.md]
      - Dynamics:
          [dynamics.md, journeys.md, spreading.md, communities.md, distances.md, null-models.md]
      - Change: [changes.md, watch.md]
      - Hidden links: [reconstruction.md, prior-map.md, sequential.md]
      - Hidden state: [dbn.md, dbn-learning.md, diagnose.md, triggers.md, fill.md, outages.md]
      - Failure: [faults.md, flowgraphs.md, resilience.md, backbones.md, resilience-planning.md, wireless.md]
      - Together:
          - compare.md
          - How do the parts work together?: workflows.md
          - How do I run on a cluster?: cluster.md
  - Methods and limits:
      - likelihood.md
      - verification.md
      - change-baselines.md
      - two-mode-changes.md
      - reconstruction-methods.md
      - dbn-inference.md
      - limits.md
      - architecture.md
      - contributing.md
  - commands.md
  # docs/generate.py adds a page for each package.
  - API: [api.md]
  - benchmarks.md
