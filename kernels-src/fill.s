// out[0..n) = value, for gfx90a and the gfx94x family. Launch ceil(n / BLOCK) blocks of BLOCK
// threads.
.ifndef BLOCK
.set BLOCK, 256
.endif

.text
.globl fill
.protected fill
.p2align 8
.type fill,@function
fill:
  s_load_dwordx4 s[4:7], s[0:1], 0 // out in s[4:5], value in s6, n in s7
  s_mul_i32 s2, s2, BLOCK
  v_and_b32 v0, 0x3ff, v0 // these targets pack x, y and z into v0
  v_add_u32 v0, s2, v0
  s_waitcnt lgkmcnt(0)
  v_cmp_gt_u32 vcc, s7, v0
  s_and_saveexec_b64 s[0:1], vcc
  v_mov_b32 v1, 0
  v_lshlrev_b64 v[0:1], 2, v[0:1]
  v_mov_b32 v2, s5
  v_add_co_u32 v0, vcc, s4, v0
  s_nop 1
  v_addc_co_u32 v1, vcc, v2, v1, vcc
  v_mov_b32 v2, s6
  global_store_dword v[0:1], v2, off
  s_endpgm
.Lfill_end:
.size fill, .Lfill_end - fill

.rodata
.p2align 6
.amdhsa_kernel fill
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_x 1
  .amdhsa_kernarg_size 16
  .amdhsa_next_free_vgpr 3
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 1]
amdhsa.kernels:
  - .name: fill
    .symbol: fill.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 14
    .vgpr_count: 3
    .max_flat_workgroup_size: 1024
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: value, .offset: 8, .size: 4, .value_kind: by_value}
      - {.name: count, .offset: 12, .size: 4, .value_kind: by_value}
...
.end_amdgpu_metadata
