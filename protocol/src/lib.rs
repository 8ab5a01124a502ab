//! What NetQuake's servers and clients say to each other, as bytes and as values. It knows no server
//! and opens no socket.
