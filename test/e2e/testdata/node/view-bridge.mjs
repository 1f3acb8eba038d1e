// Runs in the browser, bundled: a host built on the official MCP Apps bridge.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// Resolves once the page at url has finished its handshake.
window.mountView = async (url, capabilities, hostContext) => {
  const frame = document.querySelector("iframe");
  const bridge = new AppBridge(null, { name: "test host", version: "1" }, capabilities, { hostContext });
  Object.assign(window, { bridge, links: [], rejectLinks: false });
  bridge.onerror = (error) => console.error(error.message);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.onopenlink = async ({ url }) => {
    window.links.push(url);
    return { isError: window.rejectLinks };
  };
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.src = url;
  await initialized;
};
