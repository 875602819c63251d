import { startDokuWiki as startInstalledWiki } from "../dokuwiki.ts";
import { installDebianPackages } from "./install.ts";

export async function startDokuWiki() {
  await installDebianPackages("dokuwiki", "php-cli", "php-xml");
  const wiki = await startInstalledWiki();
  const queries = ["id=start", "id=food", "do=admin", "do=admin&page=usermanager", "do=media&image=map.gif"];
  return {
    url: wiki.url,
    entryPaths: queries.map((query) => `/doku.php?${query}`),
    searchText: "sleeper",
    signIn: wiki.signIn,
    readState: wiki.contents,
    [Symbol.asyncDispose]: async () => wiki[Symbol.dispose](),
  };
}
