/* Calls that the host makes on a device directly, outside any command list. */
#include "rtusim/list.h"

rtu_status rtu_device_set_profile(rtu_device *device, uint32_t profile, uint32_t sizes)
{
    rtu_command command = {.type = RTU_CMD_PROFILE,
                           .profile = {.profile = profile, .sizes = sizes}};
    return rtu_device_execute(device, &command, NULL);
}

rtu_status rtu_buffer_create(rtu_device *device, const char *name, const rtu_buffer_command *desc,
                             rtu_address *address)
{
    rtu_command command = {.type = RTU_CMD_BUFFER, .name = name, .buffer = *desc};
    return rtu_device_execute(device, &command, address);
}

rtu_status rtu_buffer_free(rtu_device *device, rtu_address buffer)
{
    rtu_command command = {.type = RTU_CMD_FREE, .free = {buffer}};
    return rtu_device_execute(device, &command, NULL);
}

rtu_status rtu_structure_release(rtu_device *device, rtu_address structure)
{
    rtu_command command = {.type = RTU_CMD_RELEASE, .release = {structure}};
    return rtu_device_execute(device, &command, NULL);
}

rtu_status rtu_buffer_write(rtu_device *device, rtu_address address, const void *data,
                            uint64_t size_bytes)
{
    rtu_command command = {.type = RTU_CMD_WRITE, .write = {address, data, size_bytes}};
    return rtu_device_execute(device, &command, NULL);
}

rtu_status rtu_buffer_read_after(rtu_device *device, const char *fence, uint64_t value,
                                 rtu_address address, void *data, uint64_t size_bytes)
{
    rtu_command command = {.type = RTU_CMD_READ, .read = {address, data, size_bytes, fence, value}};
    return rtu_device_execute(device, &command, NULL);
}

rtu_status rtu_buffer_read(rtu_device *device, rtu_address address, void *data, uint64_t size_bytes)
{
    return rtu_buffer_read_after(device, NULL, 0, address, data, size_bytes);
}

rtu_status rtu_device_identify(rtu_device *device, rtu_address header, uint32_t *identifier_status)
{
    rtu_command command = {.type = RTU_CMD_IDENTIFY, .identify = {header}};
    uint64_t answer = RTU_IDENTIFIER_UNRECOGNIZED;
    rtu_status status = rtu_device_execute(device, &command, &answer);
    *identifier_status = (uint32_t)answer;
    return status;
}
