# The layers, from the bottom up. tests/tools/layers.py holds the includes to this order.
core_sources = files(
  'base/error.c', 'base/guest.c', 'base/process.c', 'base/settings.c',
  'device/device.c', 'device/loader.c', 'device/selector.c',
  'queue/copy.c', 'queue/event.c', 'queue/fifo.c', 'queue/fill.c', 'queue/host_task.c', 'queue/mark.c',
  'queue/perform.c', 'queue/print.c', 'queue/queue.c', 'queue/report.c', 'queue/retire.c', 'queue/runner.c',
  'memory/box.c', 'memory/cache.c', 'memory/fill.c', 'memory/memory.c', 'memory/registry.c', 'memory/transfer.c',
  'module/describe.c', 'module/embedded.c', 'module/images.c', 'module/module.c', 'module/variables.c',
  'launch/divide.c', 'launch/fit.c', 'launch/launch.c', 'launch/task.c', 'launch/workdiv.c',
  'graph/capture.c', 'graph/graph.c', 'graph/native.c', 'graph/plan.c', 'graph/pool.c', 'graph/replay.c',
  'check/install.c', 'check/ledger.c', 'check/limits.c', 'check/policy.c', 'check/reach.c',
  'watch/profile.c', 'watch/span.c', 'watch/trace.c', 'watch/watch.c',
  'open/choose.c', 'open/open.c',
)
