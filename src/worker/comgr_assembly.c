#include "worker/comgr_pipeline.h"
#include "worker/compilers.h"

bool comgr_assemble(const unit *source, output *out) {
  pipeline chain = pipeline_start(source, out);
  pipeline_run(&chain, comgr.ACTION_ASSEMBLE_SOURCE_TO_RELOCATABLE, comgr.LANGUAGE_NONE,
               unit_all_options(source).items);
  return pipeline_finish(&chain, nullptr);
}
