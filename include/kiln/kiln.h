/* kiln: compiles GPU kernels at run time, caches the code objects and launches them.
 *
 *   kiln_error *err = NULL;
 *   kiln *k = kiln_open(KILN_OPTIONS(.manifest = "kernels.yaml"), &err);
 *   kiln_kernel *saxpy = kiln_get(k, KILN_REQUEST(.kernel = "saxpy"), &err);
 *   kiln_launch(saxpy, KILN_LAUNCH(.items = {n}), KILN_ARGS(2.0f, x, y, n), &err);
 *   if (err) fprintf(stderr, "%s\n", kiln_error_text(err));
 *
 * Errors. A call that can fail takes a `kiln_error **` last. It does nothing if an error is already
 * there, so one check covers a sequence. Pass NULL to go by the return value alone.
 *
 * Options. Zero is the default of every field. The structs start with their size so that they can
 * grow; KILN_OPTIONS and its like set it, and so does any declaration in C++. In C++ the macros
 * take fields in the order declared here, and what they make lasts to the end of the statement.
 *
 * Ownership. kiln copies what it needs of its arguments before a call returns.
 *
 * Threads. Any number of threads may share a handle, and a forked child may go on using it. */
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_API __attribute__((visibility("default")))

#ifdef __cplusplus
#include <initializer_list>
#include <type_traits>

namespace kiln_detail {
template <class T> const T *address(const T &value) { return &value; }
template <class T> const T *first(std::initializer_list<T> items) { return items.begin(); }
} // namespace kiln_detail

#define KILN_ZERO_ = {}
#define KILN_SIZE_(type) size_t struct_size = sizeof(type)
#define KILN_STRUCT_(type, ...) (::kiln_detail::address(__extension__ type{__VA_ARGS__}))
#define KILN_ARRAY_(type, ...) (::kiln_detail::first<type>({__VA_ARGS__, {}}))
extern "C" {
#else
#define KILN_ZERO_
#define KILN_SIZE_(type) size_t struct_size
#define KILN_STRUCT_(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})
#define KILN_ARRAY_(type, ...) ((type const[]){__VA_ARGS__, {0}})
#endif

/* A list of strings that ends in NULL. */
#ifdef __cplusplus
#define KILN_LIST(...) KILN_ARRAY_(const char *, __VA_ARGS__)
#else
#define KILN_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#endif

/* The library's version, such as "0.1.0". */
KILN_API const char *kiln_version(void);

/* ---- Errors ---- */

typedef struct kiln_error kiln_error;

typedef enum kiln_status {
  KILN_OK,
  KILN_ERROR_INPUT,     /* the request, manifest or options are invalid */
  KILN_ERROR_COMPILE,   /* the compiler rejected the source, or the code is not what was asked */
  KILN_ERROR_CRASH,     /* the compiler crashed or exited */
  KILN_ERROR_TIMEOUT,   /* the compiler ran past the request's time limit */
  KILN_ERROR_TOOLCHAIN, /* no usable ROCm or CUDA toolkit was found */
  KILN_ERROR_NOT_FOUND, /* the cache has no such entry, or strict mode forbids a compile */
  KILN_ERROR_CANCELLED,
  KILN_ERROR_SYSTEM, /* memory, processes or files ran out */
  KILN_ERROR_NO_DEVICE,
  KILN_ERROR_DEVICE,     /* the HIP runtime or the CUDA driver failed */
  KILN_ERROR_MEMORY,     /* the compiler ran past the workers' memory limit */
  KILN_ERROR_UNSUPPORTED /* a verbatim request needs a HIPRTC in the caller's own process */
} kiln_status;

/* KILN_OK for NULL. */
KILN_API kiln_status kiln_error_status(const kiln_error *error);
/* The cause and the place, followed by the compiler's log if there is one. Owned by the error. */
KILN_API const char *kiln_error_text(const kiln_error *error);
/* The compiler's log alone, or "". Owned by the error. */
KILN_API const char *kiln_error_log(const kiln_error *error);
/* Frees the error, if there is one, and sets it to NULL so that calls work again. */
KILN_API void kiln_error_clear(kiln_error **error);

/* ---- Opening ---- */

typedef struct kiln kiln;

typedef enum kiln_log_level {
  KILN_LOG_WARNING = 1, /* a fault that cost time, such as a cache that cannot be written */
  KILN_LOG_INFO,        /* compiles, preludes and workers */
  KILN_LOG_DEBUG        /* hits too */
} kiln_log_level;

/* A header in memory. `name` is as #include spells it, such as "math/scale.h". It is found before
 * any on disk beside the source or in the include folders. */
typedef struct kiln_header {
  const char *name;
  const char *text;
} kiln_header;

/* A list of headers: KILN_HEADERS({"a.h", a_text}, {"b.h", b_text}). */
#define KILN_HEADERS(...) KILN_ARRAY_(kiln_header, __VA_ARGS__)

typedef struct kiln_options {
  KILN_SIZE_(kiln_options);
  /* A manifest, for requests that name a kernel and for kiln_prewarm. */
  const char *manifest KILN_ZERO_;
  /* Default: $KILN_CACHE_DIR, else $XDG_CACHE_HOME/kiln, else ~/.cache/kiln. */
  const char *cache_dir KILN_ZERO_;
  /* The toolchain's prefix, or its HIPRTC library. Default: $KILN_ROCM, else the first found. */
  const char *rocm KILN_ZERO_;
  /* The same for NVIDIA's targets. Default: $KILN_CUDA, else the first that kiln finds. */
  const char *cuda KILN_ZERO_;
  /* Options per architecture, applied after the built-in ones. Default: $KILN_TARGET_RULES. */
  const char *target_rules KILN_ZERO_;
  /* The most compilers to run at once. Default: the CPUs that the process may use. */
  unsigned workers KILN_ZERO_;
  /* How long a worker waits for more work before it ends. Default: 30. */
  double idle_seconds KILN_ZERO_;
  /* The most bytes of code to keep in memory for later requests. Default: 128 MiB. */
  size_t memory_limit KILN_ZERO_;
  /* The most released kernels to keep loaded for later requests. Default: 1024. */
  size_t kernel_limit KILN_ZERO_;
  /* Gets warnings, and more if $KILN_LOG asks. Any thread may call it, and it must not call kiln.
   * Without it kiln prints nothing, unless $KILN_LOG names a level for standard error. */
  void (*on_log)(void *user, kiln_log_level level, const char *message) KILN_ZERO_;
  void *user KILN_ZERO_;
  /* The most bytes that the cache may take on disk. Default: $KILN_CACHE_LIMIT, else 4 GiB. */
  uint64_t cache_limit KILN_ZERO_;
  /* The most resident bytes that one compiler may take. Default: $KILN_WORKER_MEMORY, else half of
   * the memory that the process may use. */
  uint64_t worker_memory KILN_ZERO_;
  /* Packs to take code from. Ends in NULL. Default: $KILN_PACKS, which has colons between them. */
  const char *const *packs KILN_ZERO_;
  /* A request that would compile fails with KILN_ERROR_NOT_FOUND. $KILN_STRICT=1 sets it too. */
  bool strict KILN_ZERO_;
  /* A tree of files in the program, as CMake's kiln_embed_sources makes. With it, `manifest` and
   * the relative paths of requests lead there rather than to the working directory. */
  const kiln_header *files KILN_ZERO_;
  /* A cache for a fleet: "redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]", and the file with the key
   * that its entries are signed with. Default: $KILN_REMOTE and $KILN_REMOTE_KEY_FILE, else none.
   */
  const char *remote KILN_ZERO_;
  const char *remote_key_file KILN_ZERO_;
  /* A pack to list, show, verify or export from, in place of the cache. */
  const char *inspect_pack KILN_ZERO_;
} kiln_options;

#define KILN_OPTIONS(...) KILN_STRUCT_(kiln_options, __VA_ARGS__)

/* Reads a size as those variables take it: "4096", "500M" or "1.5GiB" in powers of 1024, and
 * "500MB" in powers of 1000. Returns false for anything else. */
KILN_API bool kiln_parse_size(const char *text, uint64_t *size);

/* `options` may be NULL. Starts no process or thread, and needs neither a toolchain nor a cache
 * that works. Close the handle with kiln_close. */
KILN_API kiln *kiln_open(const kiln_options *options, kiln_error **error);

/* Unloads all kernels, and ends the workers after any prelude that they are making is stored. No
 * other call may be using the handle. A task that was neither waited for nor cancelled is stopped,
 * and can no longer be used or freed. Code outlives the handle. Accepts NULL. */
KILN_API void kiln_close(kiln *k);

/* ---- Requests ---- */

typedef enum kiln_language {
  KILN_LANGUAGE_DEFAULT, /* by the source's name: .cl is OpenCL C, .s assembly, all else HIP */
  KILN_LANGUAGE_HIP,
  KILN_LANGUAGE_OPENCL,
  KILN_LANGUAGE_ASSEMBLY
} kiln_language;

typedef enum kiln_compiler {
  KILN_COMPILER_DEFAULT, /* HIPRTC for HIP (on NVIDIA, NVRTC); else COMgr */
  KILN_COMPILER_HIPRTC,
  KILN_COMPILER_COMGR,
  /* HIPRTC, given the request as a program would give it: `text` or `file`, `name`, `headers`,
   * `target` and `options` alone, with `entries` as name expressions. No target rules apply, and
   * nothing is checked of the code. With -fgpu-rdc, that is bitcode from ROCm 5.3 on. */
  KILN_COMPILER_VERBATIM
} kiln_compiler;

typedef enum kiln_dialect {
  KILN_DIALECT_DEFAULT, /* auto */
  KILN_DIALECT_AUTO,    /* hiprtc if HIPRTC compiles the source, else standard */
  KILN_DIALECT_HIPRTC,  /* exactly what HIPRTC compiles */
  KILN_DIALECT_STANDARD /* C++17 with the standard library, as in an offline HIP build */
} kiln_dialect;

/* In these two, DEFAULT leaves the choice to the manifest and the target rules. */
typedef enum kiln_cu_mode { KILN_CU_MODE_DEFAULT, KILN_CU_MODE_ON, KILN_CU_MODE_OFF } kiln_cu_mode;

typedef enum kiln_inline {
  KILN_INLINE_DEFAULT,
  KILN_INLINE_ALWAYS,
  KILN_INLINE_NEVER,
  KILN_INLINE_IF_NEEDED /* compiles again with early inlining if calls remain */
} kiln_inline;

/* Lists end in NULL; `headers` ends in an entry whose name is NULL. Relative paths start from the
 * working directory. Where the target rules, the manifest and the request differ, the later wins.
 */
typedef struct kiln_request {
  KILN_SIZE_(kiln_request);
  /* The source: exactly one of a manifest's kernel, a path, and text. */
  const char *kernel KILN_ZERO_;
  const char *file KILN_ZERO_;
  const char *text KILN_ZERO_;
  /* What diagnostics and __FILE__ call `text`. Default: "source.hip", "source.cl" or "source.s". */
  const char *name KILN_ZERO_;
  const kiln_header *headers KILN_ZERO_;
  /* A target ID, such as "gfx90a", "gfx90a:sramecc+:xnack-" or "sm_90". Only kiln_get can do
   * without. */
  const char *target KILN_ZERO_;
  /* "NAME=VALUE", or "NAME" for 1: a macro in HIP and OpenCL C, an integer symbol in assembly. */
  const char *const *params KILN_ZERO_;
  /* Kernels that the code must have: names, or template instances such as "gemm<float, 32>". A
   * {NAME} stands for that parameter, which is then not defined as a macro. */
  const char *const *entries KILN_ZERO_;
  /* Folders to search for headers. */
  const char *const *include KILN_ZERO_;
  /* Compiler options, one argument each. */
  const char *const *options KILN_ZERO_;
  kiln_language language KILN_ZERO_;
  kiln_compiler compiler KILN_ZERO_;
  kiln_dialect dialect KILN_ZERO_;
  /* 32 or 64. The code object is checked against it. */
  unsigned wave KILN_ZERO_;
  kiln_cu_mode cu_mode KILN_ZERO_;
  kiln_inline early_inline KILN_ZERO_;
  /* The longest that the compiler may run; waiting for a worker, or for the same compile by
   * another request, is not counted. Default: 600. */
  double timeout_seconds KILN_ZERO_;
  /* Guards, such as "spills=0", that fail the request with KILN_ERROR_COMPILE, on a hit too. Each
   * of spills, scratch, vgprs, sgprs, lds and calls gives the most allowed; wave has to match. */
  const char *const *expect KILN_ZERO_;
  /* For kiln_get: the problem's size, as "NAME=VALUE" for the manifest's integer arguments. It
   * chooses among tuned variants. Default: the manifest's values. */
  const char *const *size KILN_ZERO_;
} kiln_request;

#define KILN_REQUEST(...) KILN_STRUCT_(kiln_request, __VA_ARGS__)

/* ---- Code ---- */

/* An argument that the caller passes. Those that the runtime fills in are left out. */
typedef struct kiln_argument {
  const char *name; /* "" where the compiler does not record it */
  const char *kind; /* as AMDGPU metadata has it: "global_buffer", "by_value", ...; or "unknown" */
  uint32_t offset;
  uint32_t size;
} kiln_argument;

/* One kernel of a code object. */
typedef struct kiln_metadata {
  const char *name;   /* as in the source or the request: "gemm<float, 32>" */
  const char *symbol; /* what hipModuleGetFunction takes */
  uint32_t wave_size;
  uint32_t max_block;         /* threads */
  uint32_t required_block[3]; /* OpenCL's reqd_work_group_size, or zeros */
  uint32_t vgprs;
  uint32_t agprs;
  uint32_t sgprs;
  uint32_t lds;     /* static, in bytes per block */
  uint32_t scratch; /* in bytes per thread */
  uint32_t spills;  /* vector and scalar registers together; on NVIDIA, words stored */
  const kiln_argument *args;
  size_t arg_count;
  bool dynamic_stack; /* it recurses or calls indirectly, so it may need more than `scratch` */
} kiln_metadata;

/* What the cache says of an entry. */
typedef struct kiln_entry {
  const char *key;           /* 32 hexadecimal digits */
  const char *kernel;        /* the manifest's name, else the first entry point or the file's */
  const char *target;        /* in canonical form */
  const char *const *params; /* "NAME=VALUE", sorted */
  const char *toolchain;     /* its identity, as in kiln_setup */
  size_t size;               /* of the code object */
  int64_t created;           /* seconds since 1970; a pack has 0 for this and the next two */
  double compile_seconds;
  int64_t used; /* when it was last made or hit, likewise in seconds since 1970 */
} kiln_entry;

typedef enum kiln_origin {
  KILN_ORIGIN_COMPILED,
  KILN_ORIGIN_MEMORY,
  KILN_ORIGIN_DISK,
  KILN_ORIGIN_PACK,
  KILN_ORIGIN_REMOTE
} kiln_origin;

/* A code object and what is known of it. It never changes, so threads may share it. Everything
 * that it points to lasts until kiln_code_free. */
typedef struct kiln_code {
  const void *data; /* an ELF image for hipModuleLoadData */
  size_t size;
  const kiln_entry *entry;
  kiln_origin origin;
  /* NULL if the entry was stored on disk, else the reason why it was not. */
  const char *not_stored;
  /* The compiler's warnings, on a hit too. */
  const char *log;
  /* All that kiln gave the compiler, other than the prelude. Ends in NULL. */
  const char *const *options;
  /* The headers that were read from disk. Ends in NULL. */
  const char *const *files;
  /* Every kernel in the code, but for the other instances of a batch. */
  const kiln_metadata *const *kernels;
  size_t kernel_count;
  /* The kernel of each entry point that was asked for, in that order; or else the only one. */
  const kiln_metadata *const *entries;
  size_t entry_count;
  /* HIPRTC or STANDARD, as it was compiled; DEFAULT for OpenCL C and assembly. */
  kiln_dialect dialect;
  /* Functions that were not inlined. */
  uint32_t calls;
  /* The symbol of each template instance that was asked for; or for a verbatim request, of each
   * name expression, with "" where HIPRTC has none. Ends in NULL. */
  const char *const *lowered_names;
} kiln_code;

/* Accepts NULL. */
KILN_API void kiln_code_free(const kiln_code *code);

/* ---- Compiling ---- */

/* Returns the request's code, from the cache if it is there. Free it with kiln_code_free. */
KILN_API const kiln_code *kiln_compile(kiln *k, const kiln_request *request, kiln_error **error);

typedef struct kiln_task kiln_task;

/* Like kiln_compile, but never waits for a compiler. It fails only for an invalid request. Give the
 * task to either kiln_task_wait or kiln_task_cancel, once; any one thread at a time may use it. */
KILN_API kiln_task *kiln_compile_async(kiln *k, const kiln_request *request, kiln_error **error);
/* Whether kiln_task_wait would return at once. */
KILN_API bool kiln_task_done(kiln_task *task);
/* Waits for the code and frees the task. If `error` is already set, it cancels the task. */
KILN_API const kiln_code *kiln_task_wait(kiln_task *task, kiln_error **error);
/* Stops the task's compiler, if it has one, and frees the task. Accepts NULL. */
KILN_API void kiln_task_cancel(kiln_task *task);

/* Exactly one of the two is set. The caller frees it. */
typedef struct kiln_result {
  const kiln_code *code;
  kiln_error *error;
} kiln_result;

/* Compiles an array of requests side by side and fills as many results. One failure does not stop
 * the others. Returns the number that failed. In C, give each its struct_size:
 * `kiln_request requests[] = {*KILN_REQUEST(...), *KILN_REQUEST(...)};` */
KILN_API size_t kiln_compile_many(kiln *k, const kiln_request *requests, size_t count,
                                  kiln_result *results);

/* ---- Launching ----
 *
 * These work on the calling thread's current device, through the HIP runtime or the CUDA driver
 * that the application has loaded. If it has neither, kiln loads the first that has a device. */

typedef struct kiln_kernel kiln_kernel;

/* Returns the request's first entry point, or its only kernel, loaded on the current device. The
 * request needs no target. Asking again gives the same kernel until its sources change. A
 * manifest's `tune` parameters that the request leaves open are the best known for this device and
 * the nearest size, else the defaults.
 *
 * The kernel is a snapshot that any thread may launch. It lasts until you have called kiln_release
 * once for each kiln_get, or until kiln_close. */
KILN_API kiln_kernel *kiln_get(kiln *k, const kiln_request *request, kiln_error **error);
/* Lets kiln unload the kernel when it needs the room, which resets its global variables. Launches
 * under way finish first, but a graph that holds the kernel must not run again. Accepts NULL. */
KILN_API void kiln_release(kiln_kernel *kernel);
/* Lasts as long as the kernel. `entries[0]` is the kernel's own metadata. */
KILN_API const kiln_code *kiln_kernel_code(const kiln_kernel *kernel);

typedef struct kiln_choice {
  const char *const *params; /* all of them, sorted */
  bool tuned;                /* else those left open are the defaults */
  const char *size;          /* that it was tuned for, such as "m=512,n=64"; else "" */
} kiln_choice;

/* Which variant a kernel is. It lasts as long as the kernel. */
KILN_API const kiln_choice *kiln_kernel_choice(const kiln_kernel *kernel);

/* Up to three extents, as {x}, {x, y} or {x, y, z}. Trailing zeros count as 1; {0} is not given. */
#ifdef __cplusplus
extern "C++" struct kiln_extents {
  uint64_t value[3];
  kiln_extents() : value{} {}
  template <class... N, class = std::enable_if_t<(std::is_integral_v<N> && ...)>>
  kiln_extents(N... extents) : value{static_cast<uint64_t>(extents)...} {}
};
#else
typedef uint64_t kiln_extents[3];
#endif

typedef struct kiln_launch_options {
  KILN_SIZE_(kiln_launch_options);
  /* The grid, as work-items (rounded up to whole blocks) or as blocks. Default: the manifest's. */
  kiln_extents items KILN_ZERO_;
  kiln_extents blocks KILN_ZERO_;
  /* Threads in a block. Default: the manifest's, else the kernel's __launch_bounds__, else the most
   * that it can have. */
  kiln_extents block KILN_ZERO_;
  /* Dynamic shared memory. Default: the manifest's, else none. */
  size_t shared_bytes KILN_ZERO_;
  /* A hipStream_t or cudaStream_t, which may be capturing a graph. */
  void *stream KILN_ZERO_;
  /* All blocks run at once, and so may wait for each other. */
  bool cooperative KILN_ZERO_;
} kiln_launch_options;

#define KILN_LAUNCH(...) KILN_STRUCT_(kiln_launch_options, __VA_ARGS__)

/* Signed and unsigned integers of one size count as one type. */
typedef enum kiln_type {
  KILN_TYPE_OTHER,
  KILN_TYPE_INT8,
  KILN_TYPE_INT16,
  KILN_TYPE_INT32,
  KILN_TYPE_INT64,
  KILN_TYPE_FLOAT,
  KILN_TYPE_DOUBLE
} kiln_type;

/* One argument of a launch. KILN_ARGS fills these in; so may you. */
typedef struct kiln_arg {
  const void *value; /* where the argument lies; NULL ends a list */
  uint32_t size;
  bool is_pointer;
  uint8_t type; /* a kiln_type: the argument's own, or that of what it points to */
} kiln_arg;

/* A launch's arguments by value, each evaluated once: numbers, pointers and structs. In C it takes
 * up to 32. */
#define KILN_ARGS(...) KILN_ARGS_(__VA_ARGS__)

/* Checks the launch against the kernel, the manifest and the device, and queues it. Allocates
 * nothing. `options` may be NULL, and so may `args` for a kernel that has none. */
KILN_API bool kiln_launch(const kiln_kernel *kernel, const kiln_launch_options *options,
                          const kiln_arg *args, kiln_error **error);

/* The device address of a __device__ or __constant__ variable in the kernel's module, by its
 * symbol. Kernels from one code object share a module. `size` may be NULL. */
KILN_API void *kiln_kernel_global(const kiln_kernel *kernel, const char *symbol, size_t *size,
                                  kiln_error **error);
/* How many blocks of the kernel one compute unit can run at once. */
KILN_API unsigned kiln_kernel_occupancy(const kiln_kernel *kernel, unsigned block_threads,
                                        size_t shared_bytes, kiln_error **error);

typedef struct kiln_timing {
  double seconds; /* of one launch: the median, by the device's clock */
  uint64_t bytes; /* in its buffers, which a launch is taken to read or write once each */
} kiln_timing;

/* Times a manifest's kernel on generated inputs, as its `args` describe them. `values` holds
 * "NAME=VALUE" in place of the scalars' defaults, and may be NULL. */
KILN_API kiln_timing kiln_measure(const kiln_kernel *kernel, const char *const *values,
                                  kiln_error **error);

/* ---- Tuning ---- */

/* The values are stored. */
typedef enum kiln_outcome {
  KILN_OUTCOME_TIMED,
  KILN_OUTCOME_SLOW,    /* right, but too far behind to be timed in full */
  KILN_OUTCOME_WRONG,   /* its output is not the reference's */
  KILN_OUTCOME_FAULTED, /* on the device */
  KILN_OUTCOME_DROPPED  /* unrun: it does not compile, or breaks a guard or a limit of the device */
} kiln_outcome;

typedef struct kiln_trial {
  const char *variant; /* its `tune` parameters: "NAME=VALUE", sorted, with a tab between them */
  kiln_outcome outcome;
  const char *reason; /* for the last three outcomes; else "" */
  double seconds;     /* of one launch: the median, by the device's clock */
  uint32_t vgprs;
  uint32_t occupancy; /* waves on one compute unit */
  bool is_default;
} kiln_trial;

typedef struct kiln_tuning {
  const char *device;
  const char *params; /* the caller's, with a tab between them */
  const char *size;
  const kiln_trial *const *trials; /* the winner first, and those that did not run right last */
  size_t trial_count;
  size_t space;           /* variants that meet `require` */
  double default_seconds; /* 0 if it is wrong by the caller's reference */
} kiln_tuning;

/* Lasts until the callback returns. */
typedef struct kiln_tune_progress {
  size_t done;
  size_t total;
  const char *running;     /* the variant that is about to use the device, or NULL */
  const kiln_trial *ended; /* or NULL */
} kiln_tune_progress;

/* What an output is to hold after one launch, in the host's memory or the device's. */
typedef struct kiln_reference {
  const char *name; /* of the argument; NULL ends a list */
  const void *data;
} kiln_reference;

#define KILN_REFERENCES(...) KILN_ARRAY_(kiln_reference, __VA_ARGS__)

typedef struct kiln_tune_options {
  KILN_SIZE_(kiln_tune_options);
  const char *kernel KILN_ZERO_;
  /* The caller's parameters. A `tune` parameter among them narrows the search. */
  const char *const *params KILN_ZERO_;
  /* The application's own arguments, which no work may be pending on. Their buffers are as they
   * were when the call returns, unless the device has failed. */
  const kiln_arg *args KILN_ZERO_;
  /* Without `args`, inputs are generated as for kiln_measure, with these values. */
  const char *const *values KILN_ZERO_;
  /* For a kernel whose manifest does not give all that a launch needs. The stream is not used. */
  const kiln_launch_options *launch KILN_ZERO_;
  /* Default: the outputs of the default variant. */
  const kiln_reference *reference KILN_ZERO_;
  /* Default: the manifest's, else 1e-4 for float, 1e-10 for double and 1e-2 for half. */
  double tolerance KILN_ZERO_;
  /* Default: none for up to 512 variants, else 60. The finalists are timed after it. */
  double budget_seconds KILN_ZERO_;
  /* Discards what is stored for these variants, device and size. Otherwise the search goes on from
   * there. */
  bool again KILN_ZERO_;
  /* Called on the caller's thread. Return false to stop with KILN_ERROR_CANCELLED. */
  bool (*on_progress)(void *user, const kiln_tune_progress *progress) KILN_ZERO_;
  void *user KILN_ZERO_;
  /* For a supervisor: the variant that was running when an earlier process crashed or hung, and
   * what to record of it. */
  const char *culprit KILN_ZERO_;
  const char *culprit_reason KILN_ZERO_;
} kiln_tune_options;

#define KILN_TUNE(...) KILN_STRUCT_(kiln_tune_options, __VA_ARGS__)

/* Searches a manifest's kernel for its fastest right variant on the current device, and stores the
 * results. Free them with kiln_tuning_free. */
KILN_API const kiln_tuning *kiln_tune(kiln *k, const kiln_tune_options *options,
                                      kiln_error **error);
/* Accepts NULL. */
KILN_API void kiln_tuning_free(const kiln_tuning *tuning);

/* The name of the manifest's kernel at this index among those that have `tune`, or NULL past the
 * last. `sizes` gets its list of "NAME=VALUE,..." and may be NULL. Both last as long as the handle.
 */
KILN_API const char *kiln_tunable_kernel(kiln *k, size_t index, const char *const **sizes);

/* ---- Devices ---- */

typedef struct kiln_device {
  int index;
  const char *name;
  const char *target; /* such as "gfx942:sramecc+:xnack-" or "sm_90" */
  unsigned compute_units;
  unsigned wave_size;
  size_t shared_bytes; /* the most that a block can have */
} kiln_device;

/* 0, with an error that says why, if there is none. */
KILN_API int kiln_device_count(kiln *k, kiln_error **error);
/* The calling thread's. It lasts as long as the handle. */
KILN_API const kiln_device *kiln_current_device(kiln *k, kiln_error **error);

/* For programs that do not call the runtime themselves; hipSetDevice, hipMalloc and the rest do as
 * well. A copy goes in either direction, after earlier launches on the default stream. */
KILN_API bool kiln_use_device(kiln *k, int index, kiln_error **error);
KILN_API void *kiln_device_alloc(kiln *k, size_t size, kiln_error **error);
KILN_API bool kiln_device_copy(kiln *k, void *to, const void *from, size_t size,
                               kiln_error **error);
/* Accepts NULL. */
KILN_API void kiln_device_free(kiln *k, void *address);

/* ---- Prewarming ---- */

/* Counts of (variant, target) pairs. */
typedef struct kiln_counts {
  size_t total;
  size_t compiled;
  size_t cached;
  size_t failed;
  size_t missing; /* in a dry run, those that would be compiled */
} kiln_counts;

/* Lasts until the callback returns. */
typedef struct kiln_progress {
  kiln_counts counts;
  /* The variant that just ended, or NULL where only time has passed. */
  const char *kernel;
  const char *target;
  const char *const *params;
  /* Its outcome. Both are NULL for a variant that a dry run finds missing. */
  const kiln_code *code;
  const kiln_error *error;
} kiln_progress;

typedef struct kiln_prewarm_options {
  KILN_SIZE_(kiln_prewarm_options);
  /* In place of the manifest's. Ends in NULL. */
  const char *const *targets KILN_ZERO_;
  /* Only looks in the cache. */
  bool dry_run KILN_ZERO_;
  /* For each compile, as in kiln_request. */
  double timeout_seconds KILN_ZERO_;
  /* Called on the caller's thread after each variant, and several times a second in between.
   * Return false to stop with KILN_ERROR_CANCELLED; what is compiled by then stays in the cache. */
  bool (*on_progress)(void *user, const kiln_progress *progress) KILN_ZERO_;
  void *user KILN_ZERO_;
  /* Only this one of so many parts of the manifest, counted from 1. */
  unsigned shard KILN_ZERO_;
  unsigned shard_count KILN_ZERO_;
  /* A pack to write the variants to, unless one fails; and whether it gets their sources. */
  const char *pack KILN_ZERO_;
  bool pack_sources KILN_ZERO_;
  /* Only the variants that tuning has chosen for each target; and where it has not, the defaults.
   */
  bool winners KILN_ZERO_;
} kiln_prewarm_options;

#define KILN_PREWARM(...) KILN_STRUCT_(kiln_prewarm_options, __VA_ARGS__)

/* Puts every variant of the manifest in the cache, for every target. A variant that does not
 * compile or cannot be stored is counted as failed and does not set `error`. `options` may be
 * NULL. */
KILN_API kiln_counts kiln_prewarm(kiln *k, const kiln_prewarm_options *options, kiln_error **error);

/* ---- Inspecting ---- */

/* Calls `visit` for each entry on disk, oldest first, until it returns false. An entry lasts until
 * `visit` returns. `visit` may call kiln. Returns false on an error. */
KILN_API bool kiln_list(kiln *k, bool (*visit)(void *user, const kiln_entry *entry), void *user,
                        kiln_error **error);

typedef enum kiln_order {
  KILN_ORDER_AGE, /* oldest first */
  KILN_ORDER_USE, /* least recently used first */
  KILN_ORDER_SIZE,
  KILN_ORDER_KERNEL,
  KILN_ORDER_TARGET,
  KILN_ORDER_PARAMS /* numbers by their value */
} kiln_order;

/* Chooses the entries that meet every field that is set. */
typedef struct kiln_filter {
  KILN_SIZE_(kiln_filter);
  /* The start of a key. */
  const char *key KILN_ZERO_;
  /* These two take the shell's wildcards. A processor matches with any features. */
  const char *kernel KILN_ZERO_;
  const char *target KILN_ZERO_;
  /* "NAME=VALUE", or "NAME" for any value. Ends in NULL. */
  const char *const *params KILN_ZERO_;
  /* The start of a toolchain's identity. */
  const char *toolchain KILN_ZERO_;
  /* Seconds since the compile, and since the last use. */
  double older_than KILN_ZERO_;
  double newer_than KILN_ZERO_;
  double unused_for KILN_ZERO_;
  /* Bytes of code. */
  uint64_t larger_than KILN_ZERO_;
  uint64_t smaller_than KILN_ZERO_;
  /* For listing. KILN_ORDER_PARAMS goes by `order_param` alone, if that is set. */
  kiln_order order KILN_ZERO_;
  const char *order_param KILN_ZERO_;
  bool reverse KILN_ZERO_;
} kiln_filter;

#define KILN_FILTER(...) KILN_STRUCT_(kiln_filter, __VA_ARGS__)

/* kiln_list for the entries that a filter chooses, in its order. `filter` may be NULL. */
KILN_API bool kiln_select(kiln *k, const kiln_filter *filter,
                          bool (*visit)(void *user, const kiln_entry *entry), void *user,
                          kiln_error **error);

/* Returns the entry whose key starts with `key`, fresh or not. Free it with kiln_code_free. */
KILN_API const kiln_code *kiln_find(kiln *k, const char *key, kiln_error **error);

/* A file that a compile read. */
typedef struct kiln_source {
  const char *name; /* relative to its include folder; absolute for a system header */
  const char *hash; /* of its content, in hexadecimal */
  const char *text; /* as it was then, followed by a NUL; NULL if it was not stored */
  size_t size;
} kiln_source;

typedef struct kiln_sources {
  const kiln_source *files; /* the source itself comes first */
  size_t count;
} kiln_sources;

/* Reads what a stored entry was compiled from. Free the result with kiln_sources_free. */
KILN_API const kiln_sources *kiln_get_sources(kiln *k, const kiln_code *code, kiln_error **error);
/* Accepts NULL. */
KILN_API void kiln_sources_free(const kiln_sources *sources);

/* The instructions of the kernels and functions of AMD code, as text that the caller gives to
 * free(). It needs a toolchain that knows the target. */
KILN_API char *kiln_disassemble(kiln *k, const kiln_code *code, kiln_error **error);

/* Waves on one SIMD. Both numbers are 0 for a target that kiln has no figures for, as NVIDIA's. */
typedef struct kiln_occupancy {
  unsigned waves;
  unsigned most;          /* that the target can hold */
  const char *limited_by; /* "VGPRs", "SGPRs", "LDS" or ""; a constant */
} kiln_occupancy;

/* What a kernel's registers and static LDS allow, without a device. For `block_threads`, 0 stands
 * for the largest block that the kernel takes. */
KILN_API kiln_occupancy kiln_estimate_occupancy(const kiln_code *code, const kiln_metadata *kernel,
                                                unsigned block_threads);

/* Why a request misses: what sets it apart from the nearest entry. Where several things do, the
 * first in this order counts. */
typedef enum kiln_cause {
  KILN_CAUSE_NEW,       /* no entry has its name or its source */
  KILN_CAUSE_PARAMETER, /* or a template's instance */
  KILN_CAUSE_TARGET,
  KILN_CAUSE_SOURCE,
  KILN_CAUSE_OPTION,
  KILN_CAUSE_ENVIRONMENT,
  KILN_CAUSE_TOOLCHAIN,
  KILN_CAUSE_HEADER,
  KILN_CAUSE_FAULT /* its entry is damaged, or the cache cannot be read */
} kiln_cause;

/* What can go wrong and cost only time. */
typedef enum kiln_fault {
  KILN_FAULT_NO_FOLDER,
  KILN_FAULT_READ_ONLY,
  KILN_FAULT_DISK_FULL,
  KILN_FAULT_LOCKED,
  KILN_FAULT_DAMAGED_FILE,
  KILN_FAULT_DELETED_FILE,
  KILN_FAULT_DAMAGED_ENTRY, /* or prelude */
  KILN_FAULT_FOREIGN_FILE,  /* a newer kiln's, another program's or another user's */
  KILN_FAULT_WORKER_DIED,
  KILN_FAULT_BAD_PACK,
  KILN_FAULT_REMOTE,        /* it is slow, full, dead or wrongly set */
  KILN_FAULT_BAD_SIGNATURE, /* on an entry from the remote */
  KILN_FAULT_OTHER
} kiln_fault;

/* Constants such as "header" and "disk_full"; NULL past the last. */
KILN_API const char *kiln_cause_name(kiln_cause cause);
KILN_API const char *kiln_fault_name(kiln_fault fault);

typedef struct kiln_difference {
  kiln_cause cause;
  const char *name; /* of the parameter, file, option or variable; else "" */
  const char *was;  /* in the entry: a value or a file's hash; NULL if it was not there */
  const char *now;
} kiln_difference;

typedef struct kiln_explanation {
  bool hit;
  kiln_cause cause;        /* of a miss */
  const kiln_entry *entry; /* the hit, else the nearest, else NULL */
  const kiln_difference *differences;
  size_t difference_count;
  const char *problem; /* what the fault is, or NULL */
  const char *pack;    /* that has the hit, or that this is about; else NULL */
  /* After a miss, the same for each pack. */
  const struct kiln_explanation *const *packs;
  size_t pack_count;
} kiln_explanation;

/* Says whether a pack or the cache on disk has the request's code, and if not, why. It compiles,
 * counts and repairs nothing. Free the result with kiln_explanation_free. */
KILN_API const kiln_explanation *kiln_why(kiln *k, const kiln_request *request, kiln_error **error);
/* Accepts NULL. */
KILN_API void kiln_explanation_free(const kiln_explanation *explanation);

typedef struct kiln_usage {
  uint64_t hits;
  double saved_seconds; /* what the entries that were hit took to compile */
  uint64_t evictions;
  uint64_t misses[16]; /* by kiln_cause */
  uint64_t faults[16]; /* by kiln_fault */
  uint64_t pack_hits;  /* these two are among `hits` */
  uint64_t remote_hits;
} kiln_usage;

typedef struct kiln_stats {
  KILN_SIZE_(kiln_stats);
  /* The cache on disk. */
  const char *cache_file KILN_ZERO_; /* lasts as long as the handle */
  uint64_t file_bytes KILN_ZERO_;
  uint64_t entries KILN_ZERO_;
  uint64_t code_bytes KILN_ZERO_; /* equal code counts once */
  uint64_t preludes KILN_ZERO_;
  uint64_t prelude_bytes KILN_ZERO_;
  double compile_seconds KILN_ZERO_; /* what its entries took */
  /* This handle, since it was opened. */
  uint64_t memory_hits KILN_ZERO_;
  uint64_t disk_hits KILN_ZERO_;
  uint64_t compiles KILN_ZERO_;
  uint64_t compiles_with_prelude KILN_ZERO_;
  uint64_t workers_started KILN_ZERO_;
  uint64_t modules_loaded KILN_ZERO_; /* now */
  kiln_usage own_usage KILN_ZERO_;
  /* All that have used the cache. Another handle's latest seconds may be missing until it closes.
   */
  kiln_usage usage KILN_ZERO_;
  uint64_t cache_limit KILN_ZERO_;
} kiln_stats;

/* Fills `stats`, whose struct_size the caller has set. If the cache cannot be read, that is an
 * error, and the handle's own counts are still filled. */
KILN_API bool kiln_get_stats(kiln *k, kiln_stats *stats, kiln_error **error);

typedef struct kiln_pack_status {
  const char *path;
  const char *problem; /* why it goes unused, or NULL */
  uint64_t entries;
  uint64_t usable; /* with this machine's toolchains, or for want of one, and its variables */
} kiln_pack_status;

/* What kiln found on this machine. Lists end in NULL. */
typedef struct kiln_setup {
  /* NULL if the toolchain loads; else what is wrong or what to install, and the six after it are
   * empty. */
  const char *toolchain_problem;
  const char *toolchain; /* its identity: a hash of its libraries */
  const char *found_by;
  const char *hip_version;
  const char *comgr_version;
  const char *const *libraries;
  const char *const *processors;
  /* The variables in force that the toolchain reads, as "NAME=VALUE". They are part of each key. */
  const char *const *environment;
  const char *worker;
  unsigned workers;
  const char *cache_file;
  const char *cache_problem; /* NULL if the cache can be written */
  /* NVRTC, for NVIDIA's targets: NULL and empty if none loads. */
  const char *nvrtc_version;
  const char *const *nvrtc_processors;
  const kiln_pack_status *packs;
  size_t pack_count;
  bool strict;
  const char *remote; /* its host and port; "" if those cannot be told; NULL if none is set */
  const char *remote_problem; /* NULL if it answers */
} kiln_setup;

/* Starts a worker to prove that the toolchain loads. Free the result with kiln_setup_free. */
KILN_API const kiln_setup *kiln_get_setup(kiln *k, kiln_error **error);
/* Accepts NULL. */
KILN_API void kiln_setup_free(const kiln_setup *setup);

/* ---- Maintaining ----
 *
 * Other threads and processes may go on using the cache meanwhile. */

typedef struct kiln_removed {
  uint64_t entries;
  uint64_t preludes;
  uint64_t bytes; /* by which the file shrank */
} kiln_removed;

/* Deletes the entries that the filter chooses, or all for NULL, and gives the space back. Preludes
 * go too if it sets no more than `toolchain`, `older_than` and `unused_for`. */
KILN_API kiln_removed kiln_remove(kiln *k, const kiln_filter *filter, kiln_error **error);
/* The same, but least recently used first, and only until the cache fits in `size` bytes. */
KILN_API kiln_removed kiln_prune(kiln *k, const kiln_filter *filter, uint64_t size,
                                 kiln_error **error);

/* Writes the entries that the filter chooses to a pack, which replaces any at `path`, and returns
 * how many. Choosing none is an error. `filter` may be NULL. */
KILN_API uint64_t kiln_export(kiln *k, const kiln_filter *filter, const char *path,
                              bool with_sources, kiln_error **error);
/* Adds the entries of the packs, a list that ends in NULL, to the pack `into`, which need not
 * exist; or for NULL, to the cache. Returns how many were new there. */
KILN_API uint64_t kiln_import(kiln *k, const char *const *paths, const char *into,
                              kiln_error **error);

/* Compiles the entries that the filter chooses again, from their stored sources, with the present
 * toolchain. `options` are as for a prewarm, without shards and winners; with no targets, each
 * entry keeps its own. Compiler options can run code, so the entries come from the pack `from`, or
 * for NULL from a cache that is the user's own, less what was imported. `filter` and `options` may
 * be NULL. */
KILN_API kiln_counts kiln_replay(kiln *k, const kiln_filter *filter, const char *from,
                                 const kiln_prewarm_options *options, kiln_error **error);

typedef struct kiln_verify_options {
  KILN_SIZE_(kiln_verify_options);
  /* Deletes what is damaged. A damaged file is set aside, and what is intact is copied from it. */
  bool repair KILN_ZERO_;
  /* Called on the caller's thread. */
  void (*on_problem)(void *user, const char *problem) KILN_ZERO_;
  void *user KILN_ZERO_;
} kiln_verify_options;

#define KILN_VERIFY(...) KILN_STRUCT_(kiln_verify_options, __VA_ARGS__)

typedef struct kiln_verdict {
  uint64_t entries; /* that are intact */
  uint64_t preludes;
  uint64_t problems;
} kiln_verdict;

/* Checks the file's structure and every entry, source and prelude. Damage does not set `error`.
 * `options` may be NULL. */
KILN_API kiln_verdict kiln_verify(kiln *k, const kiln_verify_options *options, kiln_error **error);

#ifdef __cplusplus
}
#endif

#include "arguments.h"

#endif
