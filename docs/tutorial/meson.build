# tests/tools/test_tutorial.py runs the steps. Here the compilers and the linters see them.
tutorial_kernels = []
foreach name : ['warm', 'spread', 'total', 'count']
  tutorial_kernels += custom_target(
    name + '.kp.c',
    input: name + '.c',
    output: [name + '.kp.c', name + '.kp.h'],
    command: compile_kernels['command'] + ['--targets', baseline_target],
    depfile: '@BASENAME@.d',
  )
endforeach
static_library('tutorial', 'first.c', 'second.c', 'third.c', 'fourth.c', tutorial_kernels, dependencies: kport_dep)
