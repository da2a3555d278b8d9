#pragma once

// The whole client, with the messages.

#include "takens/client/api.h"
#include "takens/client/sender.h"
#include "takens/client/subscriber.h"
#include "takens/v1/takens.pb.h"
