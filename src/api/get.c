// From a request to a kernel on the current device.
#include "api/best_known.h"
#include "api/code.h"
#include "api/fingerprint.h"
#include "api/task.h"
#include "api/toolchains.h"
#include "base/clock.h"
#include "resolve/variants.h"

// Returns the finished task, or NULL with an error.
static kiln_task *ask(kiln *k, kiln_request request, const char *id, task_mode mode,
                      kiln_error **error) {
  request.target = id;
  kiln_task *task = task_start(k, &request, (task_plan){mode}, error);
  if (task) task_await(task);
  return task;
}

// Code that leaves a feature open serves the device too, and is what a prewarm usually makes.
static kiln_task *find_cached(kiln *k, const kiln_request *request, const gpu *device) {
  unsigned stated = 0;
  for (unsigned i = 0; i < FEATURE_COUNT; i++)
    stated |= (unsigned)(device->target.features[i] != 0) << i;
  for (unsigned kept = 0; stated && kept <= stated; kept++) {
    if (kept & ~stated) continue;
    kiln_error *error = nullptr;
    const target looser = target_with_features(&device->target, kept);
    kiln_task *task = ask(k, *request, looser.id, TASK_LOOK_ONLY, &error);
    kiln_error_clear(&error);
    if (task && task->found && target_serves(&task->request->target, &device->target)) return task;
    kiln_task_cancel(task);
  }
  return nullptr;
}

static bool check_serves(const target *built, const gpu *device, kiln_error **error) {
  return target_serves(built, &device->target) ||
         FAIL(error, KILN_ERROR_INPUT, "code for %s does not run on device %d, which is %s",
              built->id, device->about.index, device->target.id);
}

static kiln_task *find_code(kiln *k, const kiln_request *request, const gpu *device,
                            kiln_error **error) {
  target asked = device->target;
  if (request->target &&
      !(target_parse(request->target, &asked, error) && check_serves(&asked, device, error)))
    return nullptr;
  kiln_task *task = request->target ? nullptr : find_cached(k, request, device);
  return task ? task : ask(k, *request, asked.id, TASK_ALONE, error);
}

// Not yet loaded. Empties `fingerprint` if that is not enough to find it again.
static kiln_kernel *prepare(kiln *k, const kiln_request *request, const gpu *device,
                            bytes *fingerprint, kiln_error **error) {
  kiln_task *task = find_code(k, request, device, error);
  if (!task) return nullptr;
  job *resolved = job_retain(task->request);
  if (!task->found || !fingerprint_suffices(resolved, task->found)) *fingerprint = (bytes){};
  const kiln_code *code = task_finish(task, error);
  kiln_kernel *wanted = nullptr;
  // A manifest may have added features.
  if (code && check_serves(&resolved->target, device, error))
    wanted = kernel_new(
        k, device, code, resolved,
        request->kernel ? manifest_find(k->given.kernels, request->kernel, error) : nullptr, error);
  else
    kiln_code_free(code);
  job_release(resolved);
  return wanted;
}

// NULL if the result no longer holds, for whatever reason: the default is always there to turn to.
static kiln_kernel *load_tuned(kiln *k, kiln_request request, const trial *best, const gpu *device,
                               bytes *fingerprint) {
  arena memory = {};
  kiln_error *error = nullptr;
  strings params = variant_params(&memory, best->result.variant);
  strings_add_all(&memory, &params, request.params);
  request.params = params.items;
  kiln_kernel *wanted = memory.failed ? nullptr : prepare(k, &request, device, fingerprint, &error),
              *loaded = nullptr;
  if (wanted && text_equal(wanted->sources.text, best->sources)) {
    kernel_mark_tuned(wanted, best->of.size);
    loaded = kernel_table_load(&k->loaded, wanted, *fingerprint, &error);
  } else if (wanted) {
    kernel_free(wanted);
  }
  if (!loaded)
    log_at(&k->log, KILN_LOG_INFO, "a tuned variant of %s is passed over: %s", request.kernel,
           error ? kiln_error_text(error) : "its sources have changed");
  kiln_error_clear(&error);
  arena_free(&memory);
  return loaded;
}

static kiln_kernel *load(kiln *k, const kiln_request *request, const gpu *device, bytes fingerprint,
                         kiln_error **error) {
  arena memory = {};
  kiln_kernel *kernel = nullptr;
  const trials best = best_known(k, request, device, &memory, error);
  EACH(each, best)
    if (!kernel) kernel = load_tuned(k, *request, each, device, &fingerprint);
  arena_free(&memory);
  if (kernel || *error) return kernel;
  kernel = prepare(k, request, device, &fingerprint, error);
  return kernel ? kernel_table_load(&k->loaded, kernel, fingerprint, error) : nullptr;
}

kiln_kernel *kiln_get(kiln *k, const kiln_request *request, kiln_error **error) {
  if (!handle_is_usable(k, error)) return nullptr;
  kiln_error *cause = nullptr;
  kiln_request ours = {};
  kiln_kernel *kernel = nullptr;
  const gpu *device = handle_copy_struct(&ours, sizeof ours, request, "kiln_request", &cause)
                          ? gpus_current(k, &cause)
                          : nullptr;
  if (device) {
    buffer fingerprint = {};
    const double now = clock_now();
    const toolchain *tools = toolchain_lately(k, device->target.platform, now);
    if (tools) fingerprint_request(&ours, device, tools, &fingerprint);
    const unsigned searches = k->searches;
    if (fingerprint.size && ours.kernel) buffer_add(&fingerprint, &searches, sizeof searches);
    if (fingerprint.size)
      kernel = kernel_table_find_request(&k->loaded, buffer_bytes(&fingerprint));
    if (kernel) handle_count_hit(k, code_entry(kernel->code), KILN_ORIGIN_MEMORY, now);
    if (!kernel) kernel = load(k, &ours, device, buffer_bytes(&fingerprint), &cause);
    buffer_free(&fingerprint);
  }
  if (cause) error_move(error, cause);
  return kernel;
}

void kiln_release(kiln_kernel *kernel) {
  if (kernel) kernel_table_release(&kernel->k->loaded, kernel);
}

const kiln_code *kiln_kernel_code(const kiln_kernel *kernel) {
  return kernel ? kernel->code : nullptr;
}

const kiln_choice *kiln_kernel_choice(const kiln_kernel *kernel) {
  return kernel ? &kernel->choice : nullptr;
}
