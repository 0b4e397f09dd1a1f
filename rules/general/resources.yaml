# Memory, kernel limits and devices.

rules:
  - kind: heap
    any: ["outofmemoryerror: metaspace"]
    match: ["java.lang.OutOfMemoryError: Metaspace"]
    no_match: ["java.lang.OutOfMemoryError: unable to create native thread"]

  - kind: allocation
    any:
      ["out of memory", "outofmemory*", "memoryerror", "nomemoryerror", "cannot allocate memory",
       "enomem", "bad_alloc", "memory allocation of * failed", "memory allocation failed",
       "failed to allocate memory", "unable to allocate", "can't allocate memory",
       "could not allocate memory", "cannot allocate * bytes", "failed to allocate * bytes",
       "insufficient memory", "not enough memory", "memory exhausted",
       "could not reserve enough space", "memory limit * exceeded", "memory limit exceeded",
       "outofdirectmemoryerror", "*arraymemoryerror", "errno 12", "errno=12", "0x8007000e",
       "requires a machine with at least * memory", "out-of-memory", "could not allocate * bytes",
       "gc heap initialization failed", "oom command not allowed", "requires more system memory",
       "cannot get hugepage", "memory limit (*) exceeded", "memory_limit_exceeded",
       "could not map anonymous shared memory", "failed to reserve memory", "defaultcpuallocator",
       "fatal process oom", "fatal javascript oom", "fatal javascript invalid size",
       "too small maximum heap", "too small initial heap", "cannot map pages",
       "requires more memory", "not enough free memory", "<--- last few gcs",
       "scavenge might not succeed", "failed to allocate * buffer", "cannot allocate * buffer",
       "malloc failed", "buffer allocation failed", "failed to commit memory",
       "failed to allocate * heap"]
    match: ["fatal error: runtime: out of memory"]
    no_match: ["Worker (pid:8) was sent SIGKILL! Perhaps out of memory?"]

  - kind: gpu-memory
    any:
      ["cuda out of memory", "cuda error: out of memory", "hip out of memory", "cudamalloc failed",
       "cuda_error_out_of_memory", "cublas_status_alloc_failed", "oom when allocating tensor",
       "no available memory for the cache blocks", "can be stored in kv cache",
       "free memory on device", "larger than the available kv cache memory"]
    match: ["torch.OutOfMemoryError: CUDA out of memory."]
    no_match: ["CUDA memory: 16 GiB free"]

  - kind: shared-memory
    any:
      ["insufficient shared memory", "not enough shared memory", "workers are out of shared memory"]
    match: ["the loader has insufficient shared memory"]
    no_match: ["shared memory is 64 MiB"]

  - kind: open-files
    any:
      ["too many open files", "emfile", "enfile", "no file descriptors available",
       "max file descriptors * too low", "unable to allocate file descriptor table",
       "cannot raise fd limit", "out of file descriptors", "file descriptor limit", "rlimit_nofile",
       "errno 24", "number of open file descriptors", "rlimit for open files", "open file limit",
       "open files limit", "ulimit -n* not enough", "not enough fds",
       "shortage of file*descriptors", "usable file descriptors", "raise * file descriptors"]
    match: ["accept4: too many open files"]
    no_match: ["failed to create fsnotify watcher: too many open files"]

  - kind: inotify
    any:
      ["too many open files", "no space left on device", "enospc", "emfile", "limit",
       "inotify instances", "inotify watches"]
    with: ["inotify*", "fsnotify", "watcher*", "watch"]
    match: ["inotify_add_watch: no space left on device"]
    no_match: ["watch of pods failed: rate limit reached"]

  - kind: threads
    any:
      ["unable to create native thread", "unable to create new native thread",
       "pthread_create failed", "fatal error: newosproc", "thread exhaustion", "fork: retry",
       "fork: resource temporarily unavailable", "can't fork", "cannot fork",
       "failed to spawn thread", "can't create thread", "cannot create * thread", "spawn * eagain",
       "fork/exec *: resource temporarily unavailable", "can't spawn worker thread", "rlimit_nproc",
       "unable to start * thread", "could not create * thread", "failed to create * thread",
       "thread creation failed", "uv_thread_create", "blockingioerror: [errno 11] resource",
       "failed to fork", "unable to fork", "could not fork", "fork failed", "fork() failed",
       "threadpoolbuilderror"]
    match:
      - "java.lang.OutOfMemoryError: unable to create native thread"
      - "Assertion `0 == uv_thread_create(&t, run, this)' failed"
    no_match: ["created a native thread", "Assertion `0 == uv_loop_init(&l)' failed"]

  - kind: kernel-limit
    any:
      ["max_map_count * too low", "max virtual memory areas", "aio-max-nr", "rlimit_memlock",
       "argument list too long", "conntrack: table full", "could not create semaphores",
       "no buffer space available", "too many links", "unable to create session key",
       "memlock * too low", "io_setup() failed", "could not setup async i/o",
       "greater than the system max", "max_user_namespaces", "mlock failed"]
    match: ["max virtual memory areas vm.max_map_count [65530] is too low"]
    no_match: ["vm.max_map_count is 262144"]

  - kind: no-gpu
    any:
      ["no nvidia driver", "no cuda gpus", "cuda driver version is insufficient",
       "nvidia driver * too old", "driver/library version mismatch", "failed to initialize nvml",
       "could not load nvml", "nvml_error_*", "nvmlerror*", "nvml: *", "nvml init*", "libcuda.so*",
       "couldn't communicate with the nvidia driver", "cuda_error_no_device", "cuda unknown error",
       "cuda driver initialization failed", "cuda is not available", "cuda.is_available() is false",
       "no kernel image is available", "device(s) is/are busy or unavailable",
       "failed to infer device type", "no hip gpus", "no gpu* found", "no gpu* detected",
       "unsatisfied condition: cuda", "nvidia-container-cli: ", "cudagetdevicecount",
       "invalid device ordinal", "failed call to cuinit", "driver not loaded",
       "not able to use gpu", "torch not compiled with cuda", "no edgetpu was detected",
       "compute capability", "forward compatibility was attempted", "no supported gpu",
       "cuda error: initialization error", "libnvidia-ml", "cuda-capable device", "no gpu",
       "gpu is lost", "fallen off the bus", "no va display", "uncorrectable ecc error",
       "system not yet initialized", "unsupported display driver", "cuda_error_unknown",
       "0 active drivers", "/dev/nvidia*no such file", "/dev/kfd*no such file"]
    match: ["RuntimeError: Found no NVIDIA driver on your system."]
    no_match: ["Found NVIDIA driver 550.54"]

  - kind: gpu-words
    any: ["gpu", "gpus", "cuda", "cudnn", "nvidia", "nvml", "dcgm", "rocm", "vulkan"]
    with:
      ["not * loaded", "not loaded", "initializ*", "not found", "not available", "not supported",
       "unsupported", "unavailable", "not detected", "driver", "no device*", "did you configure",
       "no such file", "not installed", "missing", "cuda failed", "unknown error", "cuda failure",
       "init", "cannot load", "failed to load", "could not load"]
    match: ["ERROR the CUDA module is not loaded"]
    no_match: ["the CUDA module is loaded"]

  - kind: no-device
    any:
      ["no such device", "enodev", "/dev/net/tun*no such file", "/dev/kvm*no such file",
       "/dev/dri*no such file", "/dev/fuse*no such file", "no devices found",
       "no such file*/dev/ttyusb*", "no such file*/dev/ttyacm*", "no such file*/dev/serial*",
       "no such file*/dev/net/tun", "/dev/tty*no such file", "/dev/serial/*no such file",
       "/dev/video*no such file", "device not found"]
    match: ["open /dev/net/tun: no such file or directory"]
    no_match: ["open /dev/stdout: no such device or address"]
