// Usage: node oauth-sign-in.mjs AUTHORIZATION_URL KEY
//
// Signs in with a browser and prints the URL that it is sent back to.
import { launch, signIn } from "./browser.mjs";

const [url, key] = process.argv.slice(2);
const browser = await launch();
try {
  console.log(String(await signIn(browser, url, key)));
} finally {
  await browser.close();
}
