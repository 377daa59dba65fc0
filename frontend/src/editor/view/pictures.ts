import { at, client, dataOf, type Schemas } from "@/api/client";
import { Picture, type Address } from "./Picture";
import { Tile } from "./Tile";

/** Enough for the image on the screen and those fetched ahead of it and behind. */
const MOST_PICTURES = 7;
const pictures = new Map<number, Promise<Picture>>();

export function openPicture(id: number): Promise<Picture> {
  const picture = pictures.get(id) ?? fetchPicture(id);
  pictures.delete(id);
  pictures.set(id, picture);
  picture.catch(() => pictures.delete(id));
  for (const old of [...pictures.keys()].slice(0, -MOST_PICTURES)) pictures.delete(old);
  return picture;
}

async function fetchPicture(id: number): Promise<Picture> {
  const layout = await dataOf(client.GET("/api/images/{id}/tiles/", at(id)));
  const overview = await fetchTile(id, layout, [layout.levels - 1, 0, 0]);
  return new Picture({ ...layout, tileSize: layout.tile_size }, overview, (address) => fetchTile(id, layout, address));
}

async function fetchTile(id: number, layout: Schemas["Layout"], [level, column, row]: Address): Promise<Tile> {
  const { size, tile_size: tileSize, channels, depth, encoding, digest } = layout;
  const params = { path: { id, level, column, row }, query: { v: digest.slice(0, 12) } };
  const data = await dataOf(
    client.GET("/api/images/{id}/tiles/{level}/{column}/{row}/", { params, parseAs: "arrayBuffer" }),
  );
  const side = (whole: number, index: number) => Math.min(Math.ceil(whole / 2 ** level) - index * tileSize, tileSize);
  const source =
    encoding === "file"
      ? await createImageBitmap(new Blob([data]), { colorSpaceConversion: "none" })
      : new (depth > 8 ? Uint16Array : Uint8Array)(data);
  return new Tile(side(size[0], column), side(size[1], row), channels, source);
}
