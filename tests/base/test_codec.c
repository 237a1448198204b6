#include "base/codec.h"
#include "support/units.h"

typedef struct sample {
  uint64_t number;
  bytes data;
  strings texts;
  digest hash;
} sample;

static void sample_codec(codec *io, sample *value) {
  CODEC_NUMBER(io, value->number);
  codec_bytes(io, &value->data);
  codec_strings(io, &value->texts);
  codec_digest(io, &value->hash);
}

static sample random_sample(void) {
  sample made = {.number = (uint64_t)random_below(UINT32_MAX) << random_below(64)};
  char *data = arena_alloc(test_memory, made.data.size = random_below(300));
  for (size_t i = 0; i < made.data.size; i++) data[i] = (char)random_below(256);
  made.data.data = data;
  for (unsigned left = random_below(20); left; left--)
    PUSH(test_memory, made.texts,
         arena_format(test_memory, "%.*u", (int)random_below(5), random_below(3)));
  made.hash = digest_of(made.data);
  return made;
}

static bytes encoded(sample *value) {
  buffer out = {};
  codec io = codec_writer(&out);
  sample_codec(&io, value);
  return buffer_finish(&out, test_memory);
}

static bool decode(bytes in, sample *value) {
  codec io = codec_reader(in, test_memory);
  sample_codec(&io, value);
  return codec_finished(&io);
}

START_TEST(reads_back_what_it_wrote) {
  for (int round = 0; round < 500; round++) {
    sample written = random_sample(), read = {};
    ck_assert(decode(encoded(&written), &read));
    ck_assert_uint_eq(read.number, written.number);
    ck_assert_uint_eq(read.data.size, written.data.size);
    ck_assert_mem_eq(read.data.data, written.data.data, read.data.size);
    ck_assert(strings_equal(read.texts, written.texts));
    ck_assert(digest_equal(&read.hash, &written.hash));
  }
}
END_TEST

START_TEST(refuses_input_that_is_cut_short_or_too_long) {
  sample written = random_sample(), read = {};
  const bytes whole = encoded(&written);
  for (size_t size = 0; size <= whole.size + 1; size++)
    ck_assert_int_eq(decode((bytes){whole.data, size}, &read), size == whole.size);
}
END_TEST

START_TEST(a_false_count_allocates_nothing) {
  arena memory = {};
  strings read = {};
  codec io = codec_reader((bytes){"\xff\xff\xff\xff\x7f", 5}, &memory);
  codec_strings(&io, &read);
  ck_assert(!codec_finished(&io));
  ck_assert_uint_eq(arena_size(&memory), 0);
}
END_TEST

START_TEST(digests_are_sha256) {
  const digest hash = digest_of((bytes){"abc", 3});
  const digest_name name = digest_to_name(&hash);
  ck_assert_str_eq(name.text, "ba7816bf8f01cfea414140de5dae2223");
}
END_TEST

void tests(TCase *all) {
  ADD(reads_back_what_it_wrote);
  ADD(refuses_input_that_is_cut_short_or_too_long);
  ADD(a_false_count_allocates_nothing);
  ADD(digests_are_sha256);
}
