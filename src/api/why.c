#include "api/toolchains.h"
#include "store/nearest.h"

typedef struct explanation_view {
  arena memory;
  kiln *k;
  job *request;
  const toolchain *tools;
  entry *hit;
  VECTOR(comparison *) comparisons;
  VECTOR(const kiln_explanation *) of_packs;
  kiln_explanation explanation;
} explanation_view;

// Takes the fault.
static kiln_explanation explain_miss(explanation_view *view, database *db, kiln_error *fault) {
  comparison *nearest =
      nearest_find(db, &view->k->cache.files, view->request, view->tools, true, &fault);
  kiln_explanation answer = {false, fault ? KILN_CAUSE_FAULT : comparison_cause(nearest),
                             .problem = fault ? arena_text(&view->memory, kiln_error_text(fault))
                                              : nullptr};
  kiln_error_clear(&fault);
  PUSH(&view->memory, view->comparisons, nearest);
  if (view->memory.failed) comparison_free(nearest);
  if (!nearest || view->memory.failed) return answer;
  answer.entry = &nearest->nearest->summary;
  answer.differences = nearest->found.items;
  answer.difference_count = nearest->found.count;
  return answer;
}

static bool explain_packs(explanation_view *view, const digest *job_key) {
  EACH(each, view->k->cache.packs) {
    kiln_error *fault = nullptr;
    const char *path = arena_text(&view->memory, each->file.place.database);
    if ((view->hit =
             pack_find(each, view->request, view->tools, job_key, &view->k->cache.files, &fault))) {
      kiln_error_clear(&fault);
      view->explanation = (kiln_explanation){true, .entry = &view->hit->summary, .pack = path};
      return true;
    }
    const kiln_explanation answer = explain_miss(view, &each->file, fault);
    kiln_explanation *kept = arena_alloc(&view->memory, sizeof *kept);
    if (!kept) break;
    *kept = answer;
    kept->pack = path;
    PUSH(&view->memory, view->of_packs, kept);
  }
  return false;
}

static void explain_cache(explanation_view *view, const digest *job_key) {
  kiln_error *fault = nullptr;
  if (view->tools == &no_toolchain) {
    view->explanation =
        (kiln_explanation){false, KILN_CAUSE_TOOLCHAIN,
                           .problem = "no toolchain works here, so only a pack can serve"};
  } else if ((view->hit = store_peek(&view->k->cache, view->request, job_key, &fault))) {
    kiln_error_clear(&fault);
    view->explanation = (kiln_explanation){true, .entry = &view->hit->summary};
    return;
  } else {
    view->explanation = explain_miss(view, &view->k->cache.disk, fault);
  }
  view->explanation.packs = view->of_packs.items;
  view->explanation.pack_count = view->of_packs.count;
}

// Recalling the toolchain would set such a file aside.
static bool explain_damaged_file(explanation_view *view) {
  kiln_error *fault = nullptr;
  database_enter(&view->k->cache.disk, DATABASE_READ, &fault);
  database_leave(&view->k->cache.disk);
  if (fault_of(fault) == KILN_FAULT_DAMAGED_FILE)
    view->explanation = explain_miss(view, &view->k->cache.disk, fault);
  else
    kiln_error_clear(&fault);
  return view->explanation.problem != nullptr;
}

static void explain(explanation_view *view, const kiln_request *request, kiln_error **error) {
  kiln *k = view->k;
  view->tools = &no_toolchain;
  if (!(view->request = resolve_request(request, &k->given, error)) || explain_damaged_file(view))
    return;
  const target *wanted = &view->request->target;
  const toolchain *tools = toolchain_identify(k, wanted->platform, error);
  if (!tools && k->cache.packs.count) kiln_error_clear(error);
  if (*error || (tools && !toolchain_check_target(view->tools = tools, wanted, error))) return;
  const digest job_key = entry_job_key(view->request, &view->tools->identity);
  if (!explain_packs(view, &job_key)) explain_cache(view, &job_key);
}

const kiln_explanation *kiln_why(kiln *k, const kiln_request *request, kiln_error **error) {
  if (!handle_is_usable(k, error)) return nullptr;
  kiln_error *cause = nullptr;
  kiln_request ours = {};
  explanation_view *view = arena_new_owner(sizeof *view);
  if (view) view->k = k;
  if (view && handle_copy_struct(&ours, sizeof ours, request, "kiln_request", &cause))
    explain(view, &ours, &cause);
  if (view && !cause && !view->memory.failed) return &view->explanation;
  if (view) kiln_explanation_free(&view->explanation);
  error_set_no_memory(&cause);
  error_move(error, cause);
  return nullptr;
}

void kiln_explanation_free(const kiln_explanation *explanation) {
  if (!explanation) return;
  explanation_view *view = OWNER_OF(explanation, explanation_view, explanation);
  EACH(each, view->comparisons) comparison_free(*each);
  entry_release(view->hit);
  job_release(view->request);
  arena_free(&view->memory);
}
