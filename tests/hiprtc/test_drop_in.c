#include "support/calling.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

static void compile_value(unsigned value) {
  write_file("store", STORE_VALUE);
  script("create|0|store.hip|store");
  script("compile|0|" GFX90A "|-DVALUE=%u", value);
  script("code|0|%u.co", value);
}

static bool file_has_constant(const char *path, uint32_t value) {
  return code_has_constant(&(kiln_code){.data = read_file(path, nullptr)}, value);
}

static const char *build_linked(const char *const *libraries) {
  const outcome built = run_program(concatenated(
      KILN_LIST(
          KILN_C_COMPILER, "-D_GNU_SOURCE", "-DLINKED", SOURCE_PATH("tests/support/hiprtc_calls.c"),
          "-o", "linked", "-Wl,--allow-shlib-undefined,--unresolved-symbols=ignore-in-shared-libs",
          format("-Wl,-rpath,%s:%s", dirname(format("%s", hiprtc_path)), KILN_BUILD_DIR "/lib")),
      libraries));
  ck_assert_msg(built.status == 0, "%.1500s", built.err);
  return "./linked";
}

static void assert_made_by_this_toolchain(void) {
  json_t *listed = json_from(KILN("list", "--json"), 0);
  ck_assert_uint_eq(json_array_size(listed), 1);
  const kiln_setup *setup = kiln_get_setup(handle(), nullptr);
  ck_assert_str_eq(text_at(json_array_get(listed, 0), "toolchain"), setup->toolchain);
  kiln_setup_free(setup);
}

START_TEST(a_hit_loads_no_compiler_and_kiln_uses_the_programs_toolchain) {
  compile_value(1000);
  script("loaded|libamd_comgr.so.2");
  script("loaded|libamd_comgr.so.3");
  ck_assert_int_eq(serve_script().misses, 1);
  const served again = serve_script();
  ck_assert_int_eq(again.hits, 1);
  assert_lacks(again.transcript, "yes");
  ck_assert(file_has_constant("1000.co", 1000));
  assert_made_by_this_toolchain();
}
END_TEST

// The runtime has HIPRTC's functions too, and with versions.
START_TEST(it_serves_linked_programs_and_versioned_symbols) {
  compile_value(1000);
  script("describe");
  ck_assert_int_eq(serve_script_with(build_linked(KILN_LIST(hiprtc_path)), nullptr).misses, 1);
  const char *library = strstr(hiprtc_path, "libhiprtc");
  if (library)
    hiprtc_path = format("%.*slibamdhip64%s", (int)(library - hiprtc_path), hiprtc_path,
                         strstr(library, ".so"));
  const char *program = build_linked(KILN_LIST(hiprtc_path));
  assert_contains(RUN("readelf", "--version-info", program).out, "hip_4.2");
  ck_assert_int_eq(serve_script_with(program, nullptr).hits, 1);
  ck_assert_int_eq(serve_script_with(KILN_HIPRTC_CALLS, "hip_4.2").hits, 1);
  assert_made_by_this_toolchain();
}
END_TEST

static const char *const linker_modes[] = {"-Wl,--no-as-needed", "-Wl,--as-needed"};

START_TEST(it_can_be_linked_ahead_of_hiprtc) {
  compile_value(1000);
  script("describe");
  const char *program = build_linked(
      KILN_LIST(linker_modes[_i], KILN_BUILD_DIR "/lib/libkiln-hiprtc.so", hiprtc_path));
  assert_contains(run_script(sanitizer_launcher(), program, nullptr).out, "9.0");
  ck_assert(file_has_constant("1000.co", 1000));
  assert_made_by_this_toolchain();
}
END_TEST

START_TEST(other_lookups_still_start_from_their_caller) {
  script("next|hiprtcVersion");
  script("loaded|libkiln.so.0");
  assert_contains(serve_script().transcript, "=> found\nloaded\tlibkiln.so.0 => no");
}
END_TEST

START_TEST(what_would_kill_the_program_is_an_error_with_a_log) {
  write_file("store", STORE_VALUE);
  script("create|0|-|%s", INPUT("fatal.hip"));
  script("compile|0|" GFX90A);
  script("compile|0|" GFX90A);
  script("create|1|-|store");
  script("compile|1|--offload-arch=gfx9999|-DVALUE=1");
  script("create|2|-|store");
  script("compile|2|" GFX90A "|-DVALUE=1|-mllvm|-no-such-option");
  for (int i = 0; i < 3; i++) script("log|%d|%d.log", i, i);
  compile_value(1000);
  const served ran = serve_script();
  ck_assert(ran.failed == 3 && ran.misses == 1 && !ran.passed);
  assert_contains(ran.transcript, "no-such-option => 6");
  assert_contains(read_file("0.log", nullptr), "the compiler stopped");
  assert_contains(read_file("1.log", nullptr), "unknown target 'gfx9999'");
  assert_contains(read_file("2.log", nullptr), "-no-such-option");
}
END_TEST

START_TEST(a_sweep_of_macros_shares_a_prelude) {
  write_file("store", STORE_VALUE);
  for (unsigned value = 1000; value < 1004; value++) {
    clear_script();
    script("create|0|-|store");
    script("compile|0|" GFX90A "|-DNDEBUG|-DVALUE=%u", value);
    script("code|0|out.co");
    setenv("KILN_LOG", "info", 1);
    assert_contains_at(serve_script().transcript, "with a prelude", value > 1001, __FILE__,
                       __LINE__);
    ck_assert(file_has_constant("out.co", value));
  }
}
END_TEST

static const char *const ways_to_a_header[] = {"-Iinclude", "--include-directory=include"};

START_TEST(an_edited_header_is_seen) {
  write_file("source", "#include <value.h>\n" STORE_VALUE);
  script("create|0|-|source");
  script("compile|0|" GFX90A "|%s", ways_to_a_header[_i]);
  script("code|0|out.co");
  for (unsigned value = 1000; value < 1002; value++) {
    write_file("include/value.h", format("#define VALUE %u\n", value));
    ck_assert_int_eq(serve_script().misses, 1);
    ck_assert(file_has_constant("out.co", value));
  }
}
END_TEST

START_TEST(threads_and_forked_children_compile) {
  for (unsigned i = 0; i < 4; i++) {
    write_file(format("%u", i), format("#define VALUE %u\n" STORE_VALUE, 1000 + i));
    script("create|%u|-|%u", i, i);
  }
  script("together|" GFX90A "|0|1|2|3");
  script("fork");
  for (unsigned i = 0; i < 4; i++) script("code|%u|%u.co", i, 1000 + i);
  compile_value(1004);
  ck_assert_int_eq(serve_script().misses, 5);
  for (unsigned value = 1000; value < 1005; value++)
    ck_assert(file_has_constant(format("%u.co", value), value));
  assert_no_worker_or_file_left();
}
END_TEST

START_TEST(without_a_target_it_takes_the_current_devices) {
  write_file("store", STORE_VALUE);
  script("create|0|-|store");
  script("compile|0|-DVALUE=1");
  setenv("STAND_IN_DEVICES", "gfx90a:sramecc+:xnack-", 1);
  setenv("HIPRTC_CALLS_RUNTIME", KILN_STAND_IN, 1);
  ck_assert_int_eq(serve_script().misses, 1);
  assert_contains(KILN("list").out, "gfx90a:sramecc+:xnack-");
}
END_TEST

START_TEST(what_kiln_cannot_serve_goes_to_hiprtc) {
  write_file("source", "#include \"../value.h\"\n" STORE_VALUE);
  write_file("header", "#define VALUE 1000\n");
  script("create|0|-|source|../value.h|header");
  script("name|0|k");
  script("compile|0|" GFX90A);
  script("lowered|0|k");
  script("code|0|out.co");
  script("destroy|0");
  const served ran = serve_script();
  ck_assert_int_eq(ran.passed, 1);
  assert_contains(ran.transcript, "=> 0 k");
  ck_assert(file_has_constant("out.co", 1000));

  clear_script();
  compile_value(1001);
  setenv("KILN_WORKER", "/nonexistent", 1);
  setenv("KILN_CACHE_DIR", "/dev/null/cache", 1);
  ck_assert_int_eq(serve_script().passed, 1);
  ck_assert(file_has_constant("1001.co", 1001));
}
END_TEST

START_TEST(a_program_that_closes_every_descriptor_keeps_its_files) {
  compile_value(1000);
  if (_i) script("fork");
  script("reuse|precious");
  compile_value(1001);
  ck_assert_int_eq(serve_script().passed, !_i);
  size_t size = 1;
  read_file("precious", &size);
  ck_assert_uint_eq(size, 0);
  ck_assert(file_has_constant("1001.co", 1001));
  ck_assert_int_eq(KILN("verify").status, 0);
}
END_TEST

START_TEST(what_the_compiler_prints_reaches_the_program_unless_it_is_strict) {
  write_file("store", STORE_VALUE);
  script("create|0|-|store");
  script("compile|0|" GFX90A "|-DVALUE=1|-mllvm|-print-after=constmerge");
  script("log|0|log");
  assert_contains(serve_script().transcript, "IR Dump After");
  setenv("KILN_STRICT", "1", 1);
  ck_assert_int_eq(serve_script().failed, 1);
  assert_contains(read_file("log", nullptr), "strict mode");
}
END_TEST

START_TEST(exec_is_the_program_in_status_and_output) {
  setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
  const outcome plain = KILN("exec", "sh", "-c", "echo $0; exit 7", "--json");
  ck_assert(plain.status == 7 && strcmp(plain.out, "--json\n") == 0 && !*plain.err);
  const outcome killed = KILN("exec", "--stats", "--", "sh", "-c", "kill -9 $$");
  ck_assert_int_eq(killed.status, 137);
  assert_contains(killed.err, "0 hits, 0 misses");
  ck_assert_int_eq(KILN("exec", "--", "no-such-program").status, 2);
  assert_contains(KILN("exec", "--stats", "no-such-program").err, "cannot run no-such-program");
  assert_contains(KILN("exec").err, "PROGRAM is missing");
  assert_no_worker_or_file_left();
}
END_TEST

START_TEST(a_replay_prewarms_the_program_for_another_target) {
  write_file("source", "#include <a.h>\n#include \"b.h\"\ntemplate <int N> __global__ void k(int "
                       "*p) { *p = A + B + N; }\n");
  write_file("include/a.h", "#define A 1000\n");
  write_file("b", "#define B 1\n");
  EACH_TEXT(target, "gfx90a:sramecc+:xnack-", "gfx908:sramecc+:xnack-", "gfx1030") {
    clear_script();
    script("create|0|-|source|b.h|b");
    script("name|0|k<2>");
    script("compile|0|-Iinclude|--offload-arch=%s", *target);
    script("code|0|out.co");
    if (!strstr(*target, "90a")) {
      setenv("KILN_PACKS", "fleet.pack", 1);
      setenv("KILN_CACHE_DIR", "empty", 1);
    }
    ck_assert_int_eq(serve_script().hits, !strstr(*target, "90a"));
    ck_assert(file_has_constant("out.co", 1003));
    if (strstr(*target, "90a"))
      ck_assert_int_eq(
          KILN("replay", "-t", "gfx908", "-t", "gfx1030", "--pack", "fleet.pack").status, 0);
  }
}
END_TEST

static const char *why_verbatim(void) {
  return KILN("why", "store.hip", "--compiler", "verbatim", "-t", "gfx90a", "--", "-DVALUE=1000")
      .out;
}

START_TEST(why_can_make_the_programs_request) {
  compile_value(1000);
  ck_assert_int_eq(serve_script().misses, 1);
  write_file("store.hip", STORE_VALUE);
  assert_contains(why_verbatim(), "hit:");
  write_file("store.hip", STORE_VALUE "// edited\n");
  assert_contains(why_verbatim(), "source store.hip: was");
  assert_contains(KILN("why", "store.hip", "--compiler", "verbatim", "-t", "gfx90a", "-DV=1").err,
                  "-D and -I among them");
}
END_TEST

void tests(TCase *all) {
  ADD(a_hit_loads_no_compiler_and_kiln_uses_the_programs_toolchain);
  ADD(it_serves_linked_programs_and_versioned_symbols);
  ADD_FOR_EACH(it_can_be_linked_ahead_of_hiprtc, linker_modes);
  ADD(other_lookups_still_start_from_their_caller);
  ADD(what_would_kill_the_program_is_an_error_with_a_log);
  ADD(a_sweep_of_macros_shares_a_prelude);
  ADD_FOR_EACH(an_edited_header_is_seen, ways_to_a_header);
  ADD(threads_and_forked_children_compile);
  ADD(without_a_target_it_takes_the_current_devices);
  ADD(what_kiln_cannot_serve_goes_to_hiprtc);
  tcase_add_loop_test(all, a_program_that_closes_every_descriptor_keeps_its_files, 0, 2);
  ADD(what_the_compiler_prints_reaches_the_program_unless_it_is_strict);
  ADD(why_can_make_the_programs_request);
  ADD(exec_is_the_program_in_status_and_output);
  ADD(a_replay_prewarms_the_program_for_another_target);
}
