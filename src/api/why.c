#include "api/toolchains.h"
#include "store/nearest.h"

typedef struct explanation_view {
  arena memory;
  job *request;
  entry *hit;
  comparison *nearest;
  kiln_explanation explanation;
} explanation_view;

static void explain(kiln *k, const kiln_request *request, explanation_view *view,
                    kiln_error **error) {
  if (!(view->request = resolve_request(request, k->kernels, k->rules, error))) return;
  const target *wanted = &view->request->target;
  kiln_error *fault = NULL;
  // Recalling the toolchain would set a damaged file aside.
  database_enter(&k->cache.disk, DATABASE_READ, &fault);
  database_leave(&k->cache.disk);
  if (fault_of(fault) == KILN_FAULT_DAMAGED_FILE) {
    view->explanation = (kiln_explanation){
        false, KILN_CAUSE_FAULT, .problem = arena_text(&view->memory, kiln_error_text(fault))};
    kiln_error_clear(&fault);
    return;
  }
  kiln_error_clear(&fault);
  const toolchain *tools = toolchain_identify(k, wanted->platform, error);
  if (!tools || !toolchain_check_target(tools, wanted, error)) return;
  const digest job_key = entry_job_key(view->request, &tools->identity);
  if ((view->hit = store_peek(&k->cache, view->request, &job_key, &fault))) {
    kiln_error_clear(&fault);
    view->explanation = (kiln_explanation){.hit = true, .entry = &view->hit->summary};
    return;
  }
  const comparison *nearest = view->nearest =
      nearest_find(&k->cache, view->request, &tools->identity, true, &fault);
  const kiln_cause cause = fault ? KILN_CAUSE_FAULT : comparison_cause(nearest);
  view->explanation = nearest ? (kiln_explanation){false, cause, &nearest->nearest->summary,
                                                   nearest->found.items, nearest->found.count}
                              : (kiln_explanation){false, cause};
  if (fault) view->explanation.problem = arena_text(&view->memory, kiln_error_text(fault));
  kiln_error_clear(&fault);
}

const kiln_explanation *kiln_why(kiln *k, const kiln_request *request, kiln_error **error) {
  if (!handle_is_usable(k, error)) return NULL;
  kiln_error *cause = NULL;
  kiln_request ours = {0};
  explanation_view *view = arena_new_owner(sizeof *view);
  if (!view)
    error_set_no_memory(&cause);
  else if (handle_copy_struct(&ours, sizeof ours, request, "kiln_request", &cause))
    explain(k, &ours, view, &cause);
  if (view && !cause) return &view->explanation;
  if (view) kiln_explanation_free(&view->explanation);
  error_move(error, cause);
  return NULL;
}

void kiln_explanation_free(const kiln_explanation *explanation) {
  if (!explanation) return;
  explanation_view *view = OWNER_OF(explanation, explanation_view, explanation);
  comparison_free(view->nearest);
  entry_release(view->hit);
  job_release(view->request);
  arena_free(&view->memory);
}
