version_1 = executable(
  'version-1', 'version_1.c',
  c_args: '-DBLOB="@0@"'.format(meson.current_source_dir() / 'version-1.kpb'),
  include_directories: test_include,
  dependencies: [kport_dep, cmocka],
)
foreach name, env : devices + (is_native ? {'pthreads, checked': devices['pthreads'] + {'KPORT_CHECK': '1'}} : {})
  test('a version 1 blob on ' + name, version_1, env: test_env + env, protocol: 'tap', suite: ['released', 'quick'], timeout: 300)
endforeach
