#include "worker/bitstream.h"

#include <string.h>

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
enum { LITERAL, FIXED, VARIABLE, ARRAY, CHARACTER, BLOB };
enum { NAMES_BLOCK = 0, SET_BLOCK = 1, SET_RECORD_NAME = 3 };
enum { MAGIC_BITS = 32, OUTER_WIDTH = 2, CHUNK = 6, ABBREVIATION_LIMIT = 64, OPERAND_LIMIT = 16 };

typedef struct abbreviation {
  struct operand {
    unsigned encoding, width;
  } operands[OPERAND_LIMIT];
  size_t count;
} abbreviation;

typedef struct stream {
  unsigned char *data;
  uint64_t at, end; // in bits; `at` is past `end` after any fault
  const char *name;
  uint64_t named_block, block, code; // `code` is 0 until the name is found
} stream;

static bool holds(const stream *in) { return in->at <= in->end; }

static void skip(stream *in, uint64_t count, uint64_t width) {
  in->at = holds(in) && (!width || count <= (in->end - in->at) / width) ? in->at + count * width
                                                                        : in->end + 1;
}

static uint64_t fixed(stream *in, unsigned width) {
  const uint64_t start = in->at;
  uint64_t value = 0;
  skip(in, 1, width);
  for (unsigned i = 0; holds(in) && i < width && i < 64; i++)
    value |= (uint64_t)(in->data[(start + i) / 8] >> (start + i) % 8 & 1) << i;
  return value;
}

static uint64_t variable(stream *in, unsigned width) {
  uint64_t value = 0;
  for (unsigned shift = 0, more = width > 1; more && shift < 64; shift += width - 1) {
    value |= fixed(in, width - 1) << shift;
    more = (unsigned)fixed(in, 1);
  }
  return value;
}

static void align(stream *in) { skip(in, 1, -in->at % 32); }

static void read_abbreviation(stream *in, abbreviation *out) {
  out->count = variable(in, 5);
  if (out->count > OPERAND_LIMIT) {
    skip(in, UINT64_MAX, 1);
    out->count = 0;
  }
  for (struct operand *each = out->operands; holds(in) && each < out->operands + out->count;
       each++) {
    *each = (struct operand){fixed(in, 1) ? LITERAL : (unsigned)fixed(in, 3), CHUNK};
    if (each->encoding == LITERAL) variable(in, 8);
    if (each->encoding == FIXED || each->encoding == VARIABLE)
      each->width = (unsigned)variable(in, 5);
  }
}

static void skip_values(stream *in, struct operand kind, uint64_t count) {
  if (kind.encoding == FIXED || kind.encoding == CHARACTER) skip(in, count, kind.width);
  while (kind.encoding == VARIABLE && kind.width > 1 && count-- && holds(in))
    variable(in, kind.width);
}

static void skip_abbreviated(stream *in, const abbreviation *form) {
  for (size_t i = 0; i < form->count; i++) {
    if (form->operands[i].encoding == BLOB) {
      const uint64_t size = variable(in, CHUNK);
      align(in);
      skip(in, size, 8);
      align(in);
    } else if (form->operands[i].encoding == ARRAY && i + 1 < form->count) {
      i++;
      skip_values(in, form->operands[i], variable(in, CHUNK));
    } else {
      skip_values(in, form->operands[i], 1);
    }
  }
}

static void read_name(stream *in, uint64_t kind, uint64_t count) {
  const uint64_t number = count ? variable(in, CHUNK) : 0;
  bool matches = kind == SET_RECORD_NAME && count == strlen(in->name) + 1;
  for (uint64_t i = 1; i < count && holds(in); i++) {
    const uint64_t letter = variable(in, CHUNK);
    matches = matches && letter == (unsigned char)in->name[i - 1];
  }
  if (kind == SET_BLOCK) in->named_block = number;
  if (!matches) return;
  in->block = in->named_block;
  in->code = number;
}

// Returns whether it hid the record. Setting the highest bits of its code leaves the length alone.
static bool read_plain(stream *in, uint64_t block) {
  const uint64_t code = variable(in, CHUNK), after_code = in->at, count = variable(in, CHUNK);
  if (block == NAMES_BLOCK) {
    read_name(in, code, count);
    return false;
  }
  skip_values(in, (struct operand){VARIABLE, CHUNK}, count);
  if (code != in->code || code < 1U << (CHUNK - 1) || !holds(in)) return false;
  for (uint64_t bit = after_code - CHUNK; bit < after_code - 1; bit++)
    in->data[bit / 8] |= (unsigned char)(1U << bit % 8);
  return true;
}

static bool read_records(stream *in, uint64_t block, unsigned width) {
  abbreviation forms[ABBREVIATION_LIMIT] = {};
  size_t count = 0;
  for (uint64_t id; (id = fixed(in, width)) != END_BLOCK;) {
    if (id == ENTER_BLOCK) {
      variable(in, 8);
      variable(in, 4);
      align(in);
      skip(in, fixed(in, 32), 32);
    } else if (id == DEFINE_ABBREVIATION && count < ABBREVIATION_LIMIT) {
      read_abbreviation(in, &forms[count++]);
    } else if (id == PLAIN_RECORD) {
      if (read_plain(in, block)) return true;
    } else if (id >= FIRST_ABBREVIATION && id - FIRST_ABBREVIATION < count) {
      skip_abbreviated(in, &forms[id - FIRST_ABBREVIATION]);
    } else {
      break;
    }
  }
  return false;
}

bool bitstream_hide_record(char *data, size_t size, const char *name) {
  stream in = {(unsigned char *)data, MAGIC_BITS, 8 * (uint64_t)size, name};
  while (fixed(&in, OUTER_WIDTH) == ENTER_BLOCK) {
    const uint64_t block = variable(&in, 8), width = variable(&in, 4);
    align(&in);
    const uint64_t words = fixed(&in, 32), start = in.at;
    if ((block == NAMES_BLOCK || (in.code && block == in.block)) && width <= 32 &&
        read_records(&in, block, (unsigned)width))
      return true;
    in.at = start;
    skip(&in, words, 32);
  }
  return false;
}
