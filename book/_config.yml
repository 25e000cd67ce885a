title: "wavelib: two wavelet estimators, theorem by theorem"
author: The wavelib authors
copyright: "2027"
only_build_toc_files: true
bibtex_bibfiles: [references.bib]

execute:
  # tools/build.py runs the notebooks itself, in parallel.
  execute_notebooks: "off"
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: wavelib.tex

sphinx:
  recursive_update: true
  config:
    # The full list, because Jupyter Book's own includes Thebe, whose script fails on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinx_togglebutton
      - sphinx-mathjax-offline
      - sphinxcontrib.bibtex
    language: en
    autodoc_typehints: none
    autodoc_member_order: bysource
    bibtex_default_style: alpha
    nb_merge_streams: true
    templates_path: [_templates]
    toc_object_entries: false
    html_theme_options:
      navbar_persistent: []
      footer_content_items: [edition.html]
    html_domain_indices: false
    latex_domain_indices: false
    latex_elements:
      figure_align: H
      papersize: a4paper
      extraclassoptions: oneside
      sphinxsetup: "verbatimwithframe=false, VerbatimColor={gray}{0.96}"
      preamble: |
        % Sphinx wraps each display in split, which forbids the papers' equation tags.
        \renewenvironment{split}{}{}
        \setcounter{tocdepth}{0}
        \renewcommand{\sphinxtablecontinued}[1]{}
        \renewcommand{\sphinxstyleindexentry}[1]{#1}
        % The bibliography page already has a heading.
        \renewenvironment{sphinxthebibliography}[1]
          {\def\chapter*##1{}\begin{thebibliography}{#1}}{\end{thebibliography}}
      printindex: \footnotesize\raggedright\printindex
      fvset: \fvset{fontsize=\footnotesize}
