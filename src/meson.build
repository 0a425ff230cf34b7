blob_sources = files('blob/checksum.c', 'blob/file.c', 'blob/read.c', 'blob/write.c')
core_sources = files(
  'core/box.c', 'core/cache.c', 'core/device.c', 'core/divide.c', 'core/embedded.c', 'core/error.c',
  'core/event.c', 'core/fifo.c', 'core/fill.c', 'core/fit.c', 'core/host_task.c', 'core/images.c',
  'core/launch.c', 'core/loader.c', 'core/mark.c', 'core/memory.c', 'core/module.c', 'core/print.c',
  'core/process.c', 'core/queue.c', 'core/registry.c', 'core/report.c', 'core/retire.c', 'core/runner.c',
  'core/selector.c', 'core/settings.c', 'core/task.c', 'core/transfer.c', 'core/workdiv.c',
  'core/check/ledger.c', 'core/check/limits.c', 'core/check/policy.c', 'core/check/reach.c',
  'core/watch/launches.c', 'core/watch/profile.c', 'core/watch/span.c', 'core/watch/trace.c',
)
cli_sources = files(
  'cli/binary.c', 'cli/devices.c', 'cli/inspect.c', 'cli/main.c', 'cli/pack.c', 'cli/signature.c',
)
tool_dep = declare_dependency(
  link_with: static_library('tool', 'tool/base.c', 'tool/files.c', blob_sources, include_directories: own_include),
  include_directories: own_include,
)

subdir('kportcc')
