compiler_sources += files(
  'diagnostics.c',
  'inputs.c',
  'process.c',
  'remarks.c',
  'targets.c',
)
