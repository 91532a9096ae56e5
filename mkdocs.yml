site_name: fstmorph
site_description: Morphology in context, with finite-state transducers and a neural CRF.
use_directory_urls: false # so that the built pages also open straight from the disk

# The site has the layout of the repository, so the paths in `nav` start at the repository's root.
hooks: [scripts/site_hooks.py]
watch: [README.md, CONTRIBUTING.md, CHANGELOG.md, fstmorph]

nav:
  - Home: README.md
  - Tutorials:
      - Sentences from data: docs/tutorials/sentences.md
      - A grammar of your own: docs/tutorials/grammar.md
      - A better tagger: docs/tutorials/tagger.md
  - Manual:
      - docs/install.md
      - docs/messages.md
      - docs/commands.md
      - docs/python.md
      - docs/formats.md
      - docs/lattices.md
      - docs/tokens.md
      - docs/analysis.md
      - docs/grammars.md
      - docs/syntax.md
      - docs/developing.md
      - docs/analyzers.md
      - docs/training.md
      - docs/languages.md
      - docs/scale.md
      - docs/export.md
      - docs/trees.md
  - API reference:
      - docs/reference/models.md
      - docs/reference/messages.md
      - docs/reference/lattices.md
      - docs/reference/text.md
      - docs/reference/developing.md
      - docs/reference/errors.md
      - docs/reference/trees.md
  - Background:
      - docs/model.md
      - docs/results.md
      - docs/accuracy.md
      - docs/speed.md
  - Project:
      - CONTRIBUTING.md
      - CHANGELOG.md

not_in_nav: /models/*/README.md # docs/languages.md links to each card

validation: # `--strict` fails on each of these
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false # it would be fetched from the web; Pygments colours the code instead
extra_css: [docs/site.css]

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!^_"]
            members_order: source
            group_by_category: false
            merge_init_into_class: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_labels: false
            show_overloads: false
            docstring_section_style: list
            docstring_options:
              returns_multiple_items: false
