# Dask names a task that succeeds, or a lock, only at the debug level.
logging:
  distributed.scheduler: debug
  distributed.worker: debug
  distributed.semaphore: debug
