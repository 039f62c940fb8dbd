/* The core's register map, for C and C++. docs/registers.md describes each register.
 * Registers are 64 bits wide and little-endian; either half can be accessed alone. */
#pragma once

#define MXTC_ID 0x4354584Du /* "MXTC" */
#define MXTC_MAP_VERSION 1u

enum mxtc_register {
  /* Read-only capabilities */
  MXTC_REG_ID = 0x000,
  MXTC_REG_VERSION = 0x008,
  MXTC_REG_ROWS = 0x010,
  MXTC_REG_COLUMNS = 0x018,
  MXTC_REG_LANES = 0x020,
  MXTC_REG_SCRATCHPAD_BYTES = 0x028,
  MXTC_REG_A_FORMAT = 0x030, /* 7:0 element bits, 15:8 block, 23:16 exponent bits, 31:24 scale */
  MXTC_REG_B_FORMAT = 0x038,
  MXTC_REG_OUTPUT_FORMAT = 0x040, /* 0 fp32, 1 bf16, 2 fp16 */
  MXTC_REG_STATE_BYTES = 0x048,

  /* Control and status */
  MXTC_REG_CONTROL = 0x080,
  MXTC_REG_STATUS = 0x088,
  MXTC_REG_INTERRUPT_ENABLE = 0x090,
  MXTC_REG_ERROR_CAUSE = 0x098,
  MXTC_REG_ERROR_ADDRESS = 0x0A0,

  /* The job, latched by START */
  MXTC_REG_M = 0x100,
  MXTC_REG_N = 0x108,
  MXTC_REG_K = 0x110,
  MXTC_REG_FLAGS = 0x118,
  MXTC_REG_TILE_M = 0x120, /* 0: the core chooses */
  MXTC_REG_TILE_N = 0x128,
  MXTC_REG_TILE_K = 0x130,
  MXTC_REG_A_STORAGE = 0x138, /* with NO_DATA: 7:0 element bits, 15:8 block; 0: as A_FORMAT */
  MXTC_REG_B_STORAGE = 0x140,
  MXTC_REG_PLANES = 0x148, /* an address and a row stride for each plane */
  MXTC_REG_JOB_END = 0x1D8,

  /* Read-only counters of the latest job */
  MXTC_REG_CYCLES = 0x200,
  MXTC_REG_STALL_FILL = 0x208,
  MXTC_REG_STALL_READ = 0x210,
  MXTC_REG_STALL_WRITE = 0x218,
  MXTC_REG_STALL_DRAIN = 0x220,
  MXTC_REG_READ_BYTES = 0x228,
  MXTC_REG_WRITE_BYTES = 0x230,
  MXTC_REG_TILES = 0x238,
  MXTC_REG_USED_TILE_M = 0x240,
  MXTC_REG_USED_TILE_N = 0x248,
  MXTC_REG_USED_TILE_K = 0x250,
  MXTC_REG_END = 0x258
};

enum mxtc_plane {
  MXTC_PLANE_A_CODES,
  MXTC_PLANE_A_SCALES,
  MXTC_PLANE_A_FACTORS,
  MXTC_PLANE_B_CODES,
  MXTC_PLANE_B_SCALES,
  MXTC_PLANE_B_FACTORS,
  MXTC_PLANE_C,
  MXTC_PLANE_D,
  MXTC_PLANE_PARTIAL_SUMS,
  MXTC_PLANE_COUNT
};

#define MXTC_REG_ADDRESS(plane) (MXTC_REG_PLANES + 16 * (plane))
#define MXTC_REG_STRIDE(plane) (MXTC_REG_ADDRESS(plane) + 8)

enum mxtc_control { MXTC_CONTROL_START = 1, MXTC_CONTROL_RESET = 2 };

/* Writing 1 clears DONE or ERROR. They are also the bits of INTERRUPT_ENABLE. */
enum mxtc_status { MXTC_STATUS_DONE = 1, MXTC_STATUS_ERROR = 2, MXTC_STATUS_BUSY = 4 };

enum mxtc_error_cause {
  MXTC_ERROR_NONE,
  MXTC_ERROR_BUS_READ,
  MXTC_ERROR_BUS_WRITE,
  MXTC_ERROR_BAD_JOB,
  MXTC_ERROR_START_WHILE_BUSY
};

enum mxtc_flag {
  MXTC_FLAG_A_FACTOR = 1 << 0,
  MXTC_FLAG_A_FACTOR_PER_ROW = 1 << 1, /* with A_FACTOR */
  MXTC_FLAG_B_FACTOR = 1 << 2,
  MXTC_FLAG_B_FACTOR_PER_ROW = 1 << 3,
  MXTC_FLAG_C = 1 << 4,
  MXTC_FLAG_C_ONE_ROW = 1 << 5, /* with C: it is broadcast down the rows */
  MXTC_FLAG_C_ONE_COLUMN = 1 << 6,
  MXTC_FLAG_NO_DATA = 1 << 7 /* take the time and count the bytes, but move none */
};
