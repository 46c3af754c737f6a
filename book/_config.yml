title: medbp
author: The medbp contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_build, _ext]

execute:
  execute_notebooks: "off" # papermill has run them, and make knows when they are stale
  stderr_output: warn # so that a notebook's warning fails the build

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath, substitution]

sphinx:
  recursive_update: true
  local_extensions:
    medbp_book: _ext/
  config:
    language: en
    suppress_warnings: [config.cache] # the substitutions hold functions, and no build reuses a cache
    html_title: medbp
    html_show_search_summary: false # it fetches each page, which a browser forbids under file://
    html_copy_source: false # a page's source holds placeholders where the page has results
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_theme_options:
      navbar_persistent: [] # otherwise the sidebar cannot be opened on a phone
      use_download_button: false
      use_fullscreen_button: false
      logo:
        text: medbp
