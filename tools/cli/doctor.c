#include "cli.h"

#include <inttypes.h>
#include <string.h>

enum { TARGETS_WIDTH = 80 };

static void print_targets(const char *const *processors) {
  print_label("targets");
  size_t width = 0;
  for (; *processors; processors++) {
    if (width + strlen(*processors) > TARGETS_WIDTH) {
      putchar('\n');
      print_label("");
      width = 0;
    }
    width += (size_t)printf("%s%s", width ? " " : "", *processors);
  }
  putchar('\n');
}

static void print_setup(const kiln_setup *setup) {
  print_field("kiln", kiln_version());
  if (setup->toolchain_problem) {
    print_field("toolchain", "none that works");
    print_field("  problem", setup->toolchain_problem);
  } else {
    print_label("toolchain");
    printf("HIP %s with COMgr %s, from %s\n", setup->hip_version, setup->comgr_version,
           setup->found_by);
    print_field("identity", setup->toolchain);
    print_list_field("libraries", setup->libraries, "\n");
    print_targets(setup->processors);
  }
  print_field("nvrtc",
              setup->nvrtc_version ? setup->nvrtc_version : "none; only NVIDIA's targets need it");
  if (setup->nvrtc_version) print_targets(setup->nvrtc_processors);
  print_list_field("environment", setup->environment, "\n");
  print_label("workers");
  printf("up to %u of ", setup->workers);
  print_text(stdout, setup->worker);
  putchar('\n');
  print_field("cache", *setup->cache_file ? setup->cache_file : "none");
  if (setup->cache_problem) print_field("  problem", setup->cache_problem);
  for (const kiln_pack_status *each = setup->packs; each && each < setup->packs + setup->pack_count;
       each++) {
    print_field("pack", each->path);
    if (each->problem) print_field("  unused", each->problem);
    if (each->usable)
      printf("  %" PRIu64 " of its %" PRIu64 " entries can serve here\n", each->usable,
             each->entries);
  }
  if (setup->strict) print_field("strict", "a miss is an error");
  print_field("remote", !setup->remote ? "none" : *setup->remote ? setup->remote : "set");
  if (setup->remote_problem) print_field("  problem", setup->remote_problem);
}

static json_t *json_of_sources_of_code(const kiln_setup *setup) {
  json_t *packs = json_array();
  for (size_t i = 0; i < setup->pack_count; i++) {
    const kiln_pack_status *each = &setup->packs[i];
    json_array_append_new(packs,
                          json_pack("{so so sI sI}", "path", json_of_text(each->path), "problem",
                                    json_of_text(each->problem), "entries",
                                    (json_int_t)each->entries, "usable", (json_int_t)each->usable));
  }
  return json_pack("{so sb s{so so}}", "packs", packs, "strict", setup->strict, "remote", "address",
                   json_of_text(setup->remote), "problem", json_of_text(setup->remote_problem));
}

// With packs that all serve, a machine needs neither a toolchain nor a cache.
static bool is_healthy(const kiln_setup *setup, bool compiles) {
  for (size_t i = 0; i < setup->pack_count; i++)
    if (setup->packs[i].problem) return false;
  return !setup->remote_problem && (setup->pack_count || (compiles && !setup->cache_problem));
}

static json_t *json_of_setup(const kiln_setup *setup, bool healthy) {
  return json_pack("{sb ss s{so ss ss ss ss so} so so so si s{so so}}", "ok", healthy, "version",
                   kiln_version(), "toolchain", "problem", json_of_text(setup->toolchain_problem),
                   "identity", setup->toolchain, "found_by", setup->found_by, "hip_version",
                   setup->hip_version, "comgr_version", setup->comgr_version, "libraries",
                   json_of_list(setup->libraries), "targets", json_of_list(setup->processors),
                   "environment", json_of_params(setup->environment), "worker",
                   json_of_text(setup->worker), "workers", setup->workers, "cache", "file",
                   json_of_text(setup->cache_file), "problem", json_of_text(setup->cache_problem));
}

// Prints the devices unless JSON is wanted, and returns them as JSON.
static json_t *report_devices(const command *call) {
  json_t *devices = json_array();
  kiln_error *error = nullptr;
  const int count = kiln_device_count(call->k, &error);
  for (int i = 0; i < count && kiln_use_device(call->k, i, &error); i++) {
    const kiln_device *device = kiln_current_device(call->k, &error);
    if (!device) break;
    json_array_append_new(devices, json_of_device(device));
    if (call->json) continue;
    print_label(i ? "" : "devices");
    print_device(device);
  }
  if (error && !call->json) print_field("devices", kiln_error_text(error));
  kiln_error_clear(&error);
  return devices;
}

int run_doctor(command *call) {
  parse_arguments(call, (const flag[]){USE_PACKS_FLAGS(call), {}});
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  const kiln_setup *setup = kiln_get_setup(call->k, &error);
  if (!setup) return fail_with(call, &error);
  if (!call->json) print_setup(setup);
  json_t *devices = report_devices(call);
  // ROCm is needed unless this is a machine for NVIDIA's targets.
  const char *first = json_string_value(json_object_get(json_array_get(devices, 0), "target"));
  const bool compiles =
      first && *first == 's' ? setup->nvrtc_version != nullptr : !setup->toolchain_problem;
  const bool healthy = is_healthy(setup, compiles);
  json_t *report = json_of_setup(setup, healthy);
  json_object_update_new(report, json_of_sources_of_code(setup));
  json_object_update_new(report, json_pack("{so s{ss? so}}", "devices", devices, "nvrtc", "version",
                                           setup->nvrtc_version, "targets",
                                           json_of_list(setup->nvrtc_processors)));
  if (call->json)
    print_json(report);
  else
    json_decref(report);
  kiln_setup_free(setup);
  return healthy ? EXIT_OK : EXIT_FAILED;
}
