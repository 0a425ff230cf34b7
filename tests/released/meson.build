released_runs = devices
if is_native
  released_runs += {
    'pthreads, checked': devices['pthreads'] + {'KPORT_CHECK': '1'},
    'hip with warps of 64': runs['hip with warps of 64'],
  }
endif
if 'pthreads at x86-64' in runs
  released_runs += {'pthreads at x86-64': runs['pthreads at x86-64']}
endif

foreach blob, source : {'version-1': 'version_1.c', 'every-kind': 'every_kind.c'}
  program = executable(
    blob + '-test', source, blob_sources,
    c_args: '-DBLOB="@0@"'.format(meson.current_source_dir() / blob + '.kpb'),
    include_directories: test_include,
    dependencies: [kport_dep, cmocka],
  )
  foreach name, env : released_runs
    test(f'@blob@.kpb on @name@', program, env: test_env + env, protocol: 'tap', suite: ['released', 'quick'], timeout: 300)
  endforeach
endforeach
