// Makes the worker's data channel, since only a page can have a peer connection.

/** Answers a relay's offer. The worker is sent the channel and then the answer, and sends null to hang up. @param {{sdp: string, port: MessagePort}} offer */
export async function answer({sdp, port}) {
  try {
    const connection = new RTCPeerConnection();
    const channel = connection.createDataChannel("tandem", {negotiated: true, id: 0, ordered: false, maxRetransmits: 0});
    port.onmessage = ({data}) => {
      if (!data) connection.close();
      else if (channel.readyState === "open" && channel.bufferedAmount < 16384) channel.send(data);
    };
    try {
      // In the worker's own hands, no datagram waits for the page to finish a frame.
      port.postMessage({channel}, [channel]);
    } catch {
      // This browser cannot hand a channel over, so the page passes each datagram on.
      channel.binaryType = "arraybuffer";
      channel.onmessage = ({data}) => port.postMessage(data, [data]);
    }
    await connection.setRemoteDescription({type: "offer", sdp});
    await connection.setLocalDescription();
    port.postMessage({answer: connection.localDescription?.sdp});
  } catch (error) {
    // The player stays on the WebSocket.
    port.postMessage({error: String(error)});
  }
}
