"""Sphinx's settings. build.py lays the pages out, and gives the paths."""

project = "kport"
extensions = ["myst_parser", "breathe", "autoapi.extension"]
myst_heading_anchors = 3
default_role = "code"
highlight_language = "text"

html_theme = "furo"
html_title = "kport"
html_show_copyright = False
html_copy_source = False
html_static_path = ["static"]
html_css_files = ["manual.css"]
toc_object_entries_show_parents = "hide"

breathe_default_project = "kport"
breathe_default_members = ("members", "undoc-members")
breathe_show_include = False
breathe_projects = {"kport": "../xml"}

python_use_unqualified_type_names = True
autoapi_dirs = ["../python/kport"]
autoapi_file_patterns = ["*.pyi", "*.py"]
autoapi_options = ["members", "undoc-members", "imported-members"]
autoapi_root = "reference/python"
autoapi_add_toctree_entry = False
