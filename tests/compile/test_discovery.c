#include "compile/discovery.h"
#include "compile/resources.h"
#include "support/units.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <sched.h>

static void make_toolchain(const char *folder) {
  write_file(format("%s/libhiprtc.so.6", folder), "");
  write_file(format("%s/libamd_comgr.so.2", folder), "");
}

static const toolchain_site *discovered(const char *prefix) {
  kiln_error *error = nullptr;
  const toolchain_site *site = discover_toolchain(test_memory, PLATFORM_AMD, prefix, &error);
  assert_no_error(error);
  return site;
}

START_TEST(looks_in_the_documented_order) {
  make_toolchain("conda/lib");
  setenv("CONDA_PREFIX", "conda", 1);
  setenv("ROCM_PATH", "rocm", 1);
  assert_contains(discovered(nullptr)->hiprtc, "/conda/lib/libhiprtc.so.6");
  make_toolchain("rocm/lib64");
  assert_contains(discovered(nullptr)->hiprtc, "/rocm/lib64/libhiprtc.so.6");

  make_toolchain("app");
  write_file("runtime.c", "int runtime;\n");
  ck_assert_int_eq(
      RUN(KILN_C_COMPILER, "-shared", "runtime.c", "-o", "app/libamdhip64.so.6").status, 0);
  ck_assert_ptr_nonnull(dlopen("app/libamdhip64.so.6", RTLD_LAZY));
  assert_contains(discovered(nullptr)->hiprtc, "/app/libhiprtc.so.6");

  make_toolchain("given/lib");
  assert_contains(discovered("given")->comgr, "/given/lib/libamd_comgr.so.2");
}
END_TEST

START_TEST(another_systems_root_brings_its_loader) {
  make_toolchain("root/usr/lib64");
  ck_assert_ptr_null(discovered("root")->loader);
  write_file("root/usr/lib64/" LD_SO, "");
  assert_contains(discovered("root")->loader, "/root/usr/lib64/" LD_SO);
}
END_TEST

START_TEST(an_empty_prefix_says_what_to_install) {
  kiln_error *error = nullptr;
  ck_assert_ptr_null(discover_toolchain(test_memory, PLATFORM_AMD, "tmp", &error));
  assert_error(&error, KILN_ERROR_TOOLCHAIN,
               "found in tmp. On Debian or Ubuntu: apt install libamdhip64-dev");
}
END_TEST

START_TEST(the_tightest_quota_counts) {
  write_file("v2/cpu.max", "max 100000\n");
  ck_assert_uint_eq(cpus_in_quota("v2", "0::/job/step\n"), UINT64_MAX);
  write_file("v2/job/cpu.max", "250000 100000\n");
  write_file("v2/job/step/cpu.max", "800000 100000\n");
  ck_assert_uint_eq(cpus_in_quota("v2", "0::/job/step\n"), 3);
  write_file("v1/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write_file("v1/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  ck_assert_uint_eq(cpus_in_quota("v1", "3:cpuset:/\n2:cpu,cpuacct:/docker/a\n"), 1);
  write_file("v2/job/step/memory.max", "max\n");
  write_file("v2/job/memory.max", "8589934592\n");
  ck_assert_uint_eq(memory_in_quota("v2", "0::/job/step\n"), 8589934592);
}
END_TEST

START_TEST(the_affinity_mask_counts) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
  ck_assert_uint_eq(cpus_usable(test_memory).count, 1);
}
END_TEST

void tests(TCase *all) {
  ADD(looks_in_the_documented_order);
  ADD(another_systems_root_brings_its_loader);
  ADD(an_empty_prefix_says_what_to_install);
  ADD(the_tightest_quota_counts);
  ADD(the_affinity_mask_counts);
}
