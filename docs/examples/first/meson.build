project('first', 'c')

kport = dependency('kport')
kernels = generator(
  find_program(kport.get_variable('kportcc')),
  arguments: ['-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT0@'],
  output: ['@BASENAME@.kp.c', '@BASENAME@.kp.h'],
  depfile: '@BASENAME@.kp.d',
)
executable('main', 'main.c', kernels.process('saxpy.c'), dependencies: kport)
