compiler_sources += files(
  'diagnostics.c',
  'expect.c',
  'inputs.c',
  'process.c',
  'remarks.c',
  'targets.c',
)
