# The course's title, author and address. Pages, downloads and the handout all take them from here.
title: Duality, SVMs and Kernels
author: The svmlab authors
html:
  baseurl: ""  # Where the site is published, such as https://example.org/svm/

# Anything else would publish assignments/source, solutions included.
only_build_toc_files: true
exclude_patterns: [".*", assignments, node_modules, svmlab, svmlab-demo, tests, vendor]

execute:
  execute_notebooks: inline  # The only mode in which prose can quote a computed value.
  eval_regex: "(?s).+"
  timeout: 300
  raise_on_error: true
  show_tb: true

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, substitution]

bibtex_bibfiles: [book/references.bib]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false

sphinx:
  extra_extensions:
    - svmlab._course.book.extension
  recursive_update: true
  config:
    # Assignments to keep off the site for now, such as [ps5-erm, ps6-smo].
    svmlab_withheld_assignments: []

    language: en
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    myst_heading_anchors: 3
    math_eqref_format: "({number})"
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    default_role: py:obj
    autodoc_typehints: none
    autodoc_member_order: bysource
    numpydoc_show_class_members: false
    html_domain_indices: false
    html_use_index: false
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      footer_content_items: [author.html]
    copybutton_exclude: .linenos, .gp, .gp ~ .go  # Copy commands without prompts or their output.
    mathjax3_config:
      options:
        menuOptions:
          settings:
            inTabOrder: false  # Or a chapter has hundreds of stops for Tab.
      tex:
        packages:
          "[-]": [noundefined]  # An unknown macro is then an error that a test can count.
