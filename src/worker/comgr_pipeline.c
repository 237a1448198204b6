#include "worker/comgr_pipeline.h"

#include "worker/comgr_data.h"
#include "worker/watch.h"

pipeline pipeline_start(const unit *source, output *out) {
  arena *memory = &source->request->memory;
  pipeline chain = {.memory = memory,
                    .isa = arena_format(memory, COMGR_ISA_PREFIX "%s", source->request->target.id),
                    .out = out};
  comgr_handle file = {};
  const bytes text = {source->main_file, strlen(source->main_file)};
  // COMgr 2.4 knows assembly only by its name.
  const char *name =
      source->request->language == KILN_LANGUAGE_ASSEMBLY ? UNIT_NAME ".s" : UNIT_NAME;
  chain.failed = comgr.create_data_set(&chain.data) != 0 ||
                 !comgr_data_new(comgr.DATA_KIND_SOURCE, name, text, &file) ||
                 comgr.data_set_add(chain.data, file) != 0;
  comgr.release_data(file);
  return chain;
}

static bool take_from_set(comgr_handle set, int kind, buffer *out) {
  comgr_handle data;
  return comgr.action_data_get_data(set, kind, 0, &data) == 0 && comgr_data_take(data, out);
}

void pipeline_run(pipeline *chain, int action, int language, const char *const *options) {
  if (chain->failed) return;
  size_t count = 0;
  EACH_LISTED(option, options) count++;
  comgr_handle info = {}, made = {};
  watch_action_starts();
  chain->failed = comgr.create_data_set(&made) != 0 || comgr.create_action_info(&info) != 0 ||
                  comgr.action_info_set_isa_name(info, chain->isa) != 0 ||
                  comgr.action_info_set_language(info, language) != 0 ||
                  comgr.action_info_set_option_list(info, options, count) != 0 ||
                  comgr.action_info_set_logging(info, true) != 0 ||
                  (chain->on_disk && comgr.action_info_set_vfs &&
                   comgr.action_info_set_vfs(info, false) != 0) ||
                  comgr.do_action(action, info, chain->data, made) != 0;
  take_from_set(made, comgr.DATA_KIND_LOG, &chain->out->log);
  comgr.data_set_remove(made, comgr.DATA_KIND_LOG);
  comgr.destroy_action_info(info);
  comgr.destroy_data_set(chain->data);
  chain->data = made;
}

bool pipeline_take(pipeline *chain, int kind) {
  const bool worked = !chain->failed && take_from_set(chain->data, kind, &chain->out->code);
  comgr.destroy_data_set(chain->data);
  return worked;
}

bool pipeline_finish(pipeline *chain, const char *const *link_options) {
  pipeline_run(chain, comgr.ACTION_LINK_RELOCATABLE_TO_EXECUTABLE, comgr.LANGUAGE_NONE,
               link_options);
  return pipeline_take(chain, comgr.DATA_KIND_EXECUTABLE);
}

void pipeline_select_options(const unit *source, const char *const *prefixes, strings *to) {
  arena *memory = &source->request->memory;
  EACH_LISTED(option, source->options.items) {
    if (option[1] && text_equal(*option, "-Xclang")) {
      option++;
    } else if (option[1] && text_equal(*option, "-mllvm")) {
      strings_add_all(memory, to, KILN_LIST(option[0], option[1]));
      option++;
    } else if (text_starts_any(*option, prefixes)) {
      PUSH(memory, *to, *option);
    }
  }
}
