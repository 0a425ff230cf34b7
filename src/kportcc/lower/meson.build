compiler_sources += files(
  'bind.c',
  'context.cpp',
  'halves.cpp',
  'inlining.c',
  'mends.c',
  'overflow.cpp',
  'source.c',
  'tables.c',
)
