compiler_sources += files(
  'bind_variables.c',
  'connect_apart.cpp',
  'disguise_long_doubles.cpp',
  'lower_halves.cpp',
  'lower_overflows.cpp',
  'mend_math.c',
  'move_tables.c',
  'plan_inlining.c',
  'strip_restrict.c',
)
