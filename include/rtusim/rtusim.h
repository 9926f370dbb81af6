/*
 * librtusim: a cycle-approximate model of a console GPU's raytracing unit.
 *
 * The library opens no file, prints nothing and has no global state. docs/api.md is the guide.
 */
#ifndef RTUSIM_RTUSIM_H
#define RTUSIM_RTUSIM_H

#include "rtusim/barrier.h"
#include "rtusim/command.h"
#include "rtusim/config.h"
#include "rtusim/device.h"
#include "rtusim/dxr.h"
#include "rtusim/list.h"
#include "rtusim/result.h"
#include "rtusim/rule.h"

#endif
