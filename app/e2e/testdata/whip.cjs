// node whip.cjs URL KEY FILE publishes H.264 by WHIP with libdatachannel, which is OBS's WebRTC library.
// The file has 15 pictures a second, each after an access unit delimiter.
const { readFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const rtc = require("node-datachannel");

const [url, key, file] = process.argv.slice(2);
const authorization = `Bearer ${key}`;

async function publish() {
  const peer = new rtc.PeerConnection("encoder", { iceServers: [], disableAutoNegotiation: true });
  const sound = new rtc.Audio("0", "SendOnly");
  sound.addOpusCodec(111);
  sound.addSSRC(1, "encoder", "stream", "sound");
  const video = new rtc.Video("1", "SendOnly");
  video.addH264Codec(96);
  video.addSSRC(2, "encoder", "stream", "video");
  const tracks = [peer.addTrack(sound), peer.addTrack(video)];
  const rtp = new rtc.RtpPacketizationConfig(2, "encoder", 96, 90_000);
  const packetizer = new rtc.H264RtpPacketizer("StartSequence", rtp, 1200);
  packetizer.addToChain(new rtc.RtcpSrReporter(rtp));
  packetizer.addToChain(new rtc.RtcpNackResponder());
  tracks[1].setMediaHandler(packetizer);

  // The offer does not wait for candidates, and none is sent later.
  peer.setLocalDescription("offer");
  const headers = { authorization, "content-type": "application/sdp" };
  const reply = await fetch(url, { method: "POST", headers, body: peer.localDescription().sdp });
  if (reply.status !== 201) throw new Error(await reply.text());
  peer.setRemoteDescription(await reply.text(), "answer");
  while (!tracks[1].isOpen()) await sleep(10);

  for (const picture of readFileSync(file, "latin1").split(/(?=\0\0\0\x01\x09)/)) {
    tracks[1].sendMessageBinary(Buffer.from(picture, "latin1"));
    rtp.timestamp = (rtp.timestamp + 6000) >>> 0;
    await sleep(1000 / 15);
  }
  const ended = await fetch(new URL(reply.headers.get("location"), url), { method: "DELETE", headers: { authorization } });
  process.exit(ended.status === 200 ? 0 : 1);
}

publish();
