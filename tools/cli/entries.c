// Entries, code and devices, as several verbs present them.
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *dialect_name(const kiln_code *code) {
  return code->dialect == KILN_DIALECT_STANDARD ? "standard"
         : code->dialect == KILN_DIALECT_HIPRTC ? "hiprtc"
                                                : nullptr;
}

const char *origin_name(const kiln_code *code) {
  return (const char *const[]){"compiled", "cache", "cache", "pack", "remote"}[code->origin];
}

json_t *json_of_entry(const kiln_entry *entry) {
  return json_pack("{so so so so sI so sI sI sf}", "key", json_of_text(entry->key), "kernel",
                   json_of_text(entry->kernel), "target", json_of_text(entry->target), "params",
                   json_of_params(entry->params), "size", (json_int_t)entry->size, "toolchain",
                   json_of_text(entry->toolchain), "created", (json_int_t)entry->created, "used",
                   (json_int_t)entry->used, "compile_seconds", entry->compile_seconds);
}

static json_t *json_of_occupancy(kiln_occupancy fit) {
  return fit.most ? json_pack("{si si ss}", "waves", fit.waves, "most", fit.most, "limited_by",
                              fit.limited_by)
                  : json_null();
}

static json_t *json_of_kernel(const kiln_code *code, const kiln_metadata *kernel) {
  json_t *args = json_array();
  for (size_t i = 0; i < kernel->arg_count; i++) {
    const kiln_argument *arg = &kernel->args[i];
    json_array_append_new(args, json_pack("{so so si si}", "name", json_of_text(arg->name), "kind",
                                          json_of_text(arg->kind), "offset", arg->offset, "size",
                                          arg->size));
  }
  return json_pack("{so so si si si si si si si sb si so so}", "name", json_of_text(kernel->name),
                   "symbol", json_of_text(kernel->symbol), "wave_size", kernel->wave_size,
                   "max_block", kernel->max_block, "vgprs", kernel->vgprs, "agprs", kernel->agprs,
                   "sgprs", kernel->sgprs, "lds", kernel->lds, "scratch", kernel->scratch,
                   "dynamic_stack", kernel->dynamic_stack, "spills", kernel->spills, "occupancy",
                   json_of_occupancy(kiln_estimate_occupancy(code, kernel, 0)), "args", args);
}

json_t *json_of_code(const kiln_code *code) {
  json_t *kernels = json_array(), *value = json_of_entry(code->entry);
  for (size_t i = 0; i < code->kernel_count; i++)
    json_array_append_new(kernels, json_of_kernel(code, code->kernels[i]));
  json_object_update_new(value,
                         json_pack("{ss ss? si so so so so}", "origin", origin_name(code),
                                   "dialect", dialect_name(code), "calls", code->calls, "options",
                                   json_of_list(code->options), "files", json_of_list(code->files),
                                   "log", json_of_text(code->log), "kernels", kernels));
  return value;
}

json_t *json_of_device(const kiln_device *device) {
  return json_pack("{si so ss si si sI}", "index", device->index, "name",
                   json_of_text(device->name), "target", device->target, "compute_units",
                   device->compute_units, "wave_size", device->wave_size, "shared_bytes",
                   (json_int_t)device->shared_bytes);
}

void print_device(const kiln_device *device) {
  printf("%d: ", device->index);
  print_text(stdout, device->name);
  printf(", %s, %u compute units\n", device->target, device->compute_units);
}

void print_kernel(const kiln_metadata *kernel) {
  print_text(stdout, kernel->name);
  printf(": wave%u, %u VGPRs, %u SGPRs, %u B LDS, %u B scratch", kernel->wave_size, kernel->vgprs,
         kernel->sgprs, kernel->lds, kernel->scratch);
  if (kernel->dynamic_stack) fputs(" and a dynamic stack", stdout);
  if (kernel->spills) printf(", %u spills", kernel->spills);
  putchar('\n');
}

static bool is_standard_output(const char *path) {
  struct stat file, output;
  return strcmp(path, "-") == 0 ||
         (stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 && !S_ISCHR(file.st_mode) &&
          file.st_dev == output.st_dev && file.st_ino == output.st_ino);
}

int write_code(const command *call, const kiln_code *code, const char *path) {
  if (!path) return EXIT_OK;
  if (is_standard_output(path))
    return fail(call, EXIT_USAGE, "-o takes a file; standard output has the report");
  // ext4 flushes a file that is emptied and written again, which takes longer than a hit.
  const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  FILE *file = fd < 0 ? nullptr : fdopen(fd, "wb");
  const bool written =
      file && fwrite(code->data, 1, code->size, file) == code->size && fflush(file) == 0;
  const int cause = errno;
  // After a failure, the start of this code must not lie over the rest of another.
  const bool cut = file && (ftruncate(fd, written ? (off_t)code->size : 0) == 0 || errno == EINVAL);
  if (file && fclose(file) == 0 && written && cut) return EXIT_OK;
  return fail(call, EXIT_FAILED, "cannot write %s: %s", path, strerror(written ? errno : cause));
}
