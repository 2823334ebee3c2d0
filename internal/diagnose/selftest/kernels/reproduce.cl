kernel void reproduce(global $RESULT *out)
{
    size_t i = get_global_id(0);
$BODY}
