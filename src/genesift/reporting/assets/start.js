// Unpack the page's data, and bring its tables to life.

async function unpacked(name) {
  const text = document.getElementById(`packed-${name}`).content.textContent;
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// Members are stored as gaps: first all their lowest bytes, then all the next.
function summedGaps(bytes) {
  const count = bytes.length / 4;
  const places = new Int32Array(count);
  for (let i = 0, place = 0; i < count; i++) {
    places[i] = place += bytes[i] | (bytes[count + i] << 8) | (bytes[2 * count + i] << 16) | (bytes[3 * count + i] << 24);
  }
  return places;
}

Promise.all(["content", "members", "expression"].map(unpacked)).then(([json, members, levels]) => {
  const content = JSON.parse(new TextDecoder().decode(json));
  const panels = makePanels(content, summedGaps(members), levels);
  for (const holder of document.querySelectorAll(".listing")) {
    showTable(holder, content.tables[holder.dataset.table], content.tiers, panels);
  }
  document.body.dataset.ready = "";
});
