// The server's time, in milliseconds since the epoch.
RETURN timestamp() AS millis
