#pragma once

#include "reports/json.h"
