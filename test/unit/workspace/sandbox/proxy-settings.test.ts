import { expect, test } from 'vitest';
import { withMavenProxy } from '../../../../src/workspace/sandbox/proxy-settings.ts';

const MIRRORS = '<mirrors><mirror><url>https://maven.test</url></mirror></mirrors>';

test.each([
  ['', '<settings>PROXY</settings>'],
  ['<settings xmlns="http://schema.test/1" />', '<settings xmlns="http://schema.test/1" >PROXY</settings>'],
  [
    `<!-- <settings> -->\n<settings\n a="b"><proxies/>${MIRRORS}</settings>`,
    `\n<settings\n a="b">PROXY${MIRRORS}</settings>`,
  ],
  [
    `<settings><proxies>\n<!-- </proxies> --><proxy/></proxies>${MIRRORS}</settings>`,
    `<settings>PROXY${MIRRORS}</settings>`,
  ],
])("Maven's settings keep all but their own proxies: %j", (settings, expected) => {
  expect(withMavenProxy(settings, 3128).replace(/<proxies>.*<port>3128<.*<\/proxies>/s, 'PROXY')).toBe(expected);
});
