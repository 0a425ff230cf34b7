blob_sources = files('blob/checksum.c', 'blob/file.c', 'blob/read.c', 'blob/spelled.c', 'blob/write.c')
subdir('core')
cli_sources = files(
  'cli/binary.c', 'cli/describe.c', 'cli/devices.c', 'cli/inspect.c', 'cli/main.c', 'cli/pack.c', 'cli/signature.c',
)
tool_dep = declare_dependency(
  link_with: static_library('tool', 'tool/base.c', 'tool/files.c', blob_sources, include_directories: own_include),
  include_directories: own_include,
  dependencies: system,
)

compiler_sources = []
subdir('quirks')
subdir('kportcc')
