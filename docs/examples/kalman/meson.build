project('kalman', 'cpp', default_options: ['cpp_std=c++17'])

kport = dependency('kport')
eigen = dependency('eigen3')
kportcc = find_program(kport.get_variable('kportcc'))
eigen_flags = ['-I', eigen.get_variable('prefix') / 'include/eigen3']
kernels = custom_target(
  input: ['kalman.cpp'],
  output: ['kalman.kp.cpp', 'kalman.kp.h'],
  depfile: 'kalman.kp.d',
  command: [kportcc, eigen_flags, '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT0@'],
)
executable('main', 'main.cpp', kernels, dependencies: [kport, eigen])
