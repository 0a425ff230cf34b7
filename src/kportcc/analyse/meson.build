compiler_sources += files(
  'analysis.c',
  'blame.c',
  'in_step.cpp',
  'marks.c',
  'pairs.cpp',
  'refusals.c',
  'shuffles.cpp',
  'variables.c',
)
