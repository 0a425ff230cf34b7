compiler_sources += files(
  'amd_registers.cpp',
  'build.c',
  'choice.c',
  'options.c',
  'pipeline.c',
  'reading.c',
  'report.c',
  'survey.c',
)
