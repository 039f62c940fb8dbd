// Joins the arrays of a checkpoint into tensors, by the naming conventions of their producers.
#pragma once

#include "tensors/catalog.h"

namespace mxtc {

// `declared` gives the weights' type in the checkpoint's config.json, in Quark's words ("fp6_e2m3",
// "mx"), or nothing. It is called only for a tensor whose arrays leave that open.
Catalog checkpoint_catalog(const Arrays& arrays, const std::function<std::string()>& declared = {});

// The name of the tensor whose elements an array of this name would hold.
std::string logical_name(const std::string& array_name);

}  // namespace mxtc
