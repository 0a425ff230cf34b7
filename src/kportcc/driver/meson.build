compiler_sources += files(
  'build.c',
  'choice.c',
  'options.c',
  'pipeline.c',
  'reading.c',
  'report.c',
  'survey.c',
)
