<#
.SYNOPSIS
Installs xmarks on Windows, or removes it. Your stars, notes and kept sessions always stay.
.DESCRIPTION
Run it from an unpacked archive, or from a checkout, where it first builds the programs with Deno.
.PARAMETER Prefix
The programs go into its folder bin. The default is ~/.local.
#>
param([string] $Prefix = (Join-Path $HOME '.local'), [switch] $Uninstall)

$ErrorActionPreference = 'Stop'
$marker = '# Installed by xmarks.'
$ending = if ($env:OS -eq 'Windows_NT') { '.exe' } else { '' }
$Prefix = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Prefix)
$bin = Join-Path $Prefix 'bin'
$program = Join-Path $bin "xmarks$ending"
# An executable cannot carry the marker, so this lists the size and name of each file that was installed.
$receipt = Join-Path $bin 'xmarks.installed'

function Get-Stamp([string] $Name, [string] $Path) {
  "$([IO.FileInfo]::new($Path).Length) $Name"
}

function Test-Ours([string] $Path) {
  $name = Split-Path -Leaf $Path
  $list = Join-Path (Split-Path $Path) 'xmarks.installed'
  [IO.File]::Exists($Path) -and [IO.File]::Exists($list) -and [IO.File]::ReadAllLines($list) -contains (Get-Stamp $name $Path)
}

function Test-Foreign([string] $Path) {
  (Test-Path -LiteralPath $Path) -and -not (Test-Ours $Path)
}

# Windows lets a running program be renamed, but not replaced or deleted. A later run removes what is left.
function Remove-Installed([string] $Path) {
  try { [IO.File]::Delete($Path) } catch { [IO.File]::Move($Path, "$Path.$([guid]::NewGuid()).xmarks-old") }
}

function Remove-Leftovers {
  Get-ChildItem -LiteralPath $bin -ErrorAction Ignore | Where-Object Name -Match '\.xmarks-(old|new)$' |
    Remove-Item -ErrorAction Ignore
}

# $Write makes the file under the path that it is given, from where one step puts it in place.
function Install-File([string] $Name, [scriptblock] $Write) {
  $path = Join-Path $bin $Name
  $new = "$path.xmarks-new"
  & $Write $new | Out-Null
  [IO.File]::AppendAllLines($receipt, [string[]] (Get-Stamp $Name $new))
  if ([IO.File]::Exists($path)) {
    try { return [IO.File]::Replace($new, $path, [NullString]::Value) } catch { Remove-Installed $path }
  }
  [IO.File]::Move($new, $path)
}

function Build-Release {
  if (-not (Get-Command deno -CommandType Application -ErrorAction Ignore)) {
    throw 'Deno is needed to build xmarks; install it, or install from an archive'
  }
  Push-Location -LiteralPath (Split-Path $PSScriptRoot)
  try { deno run --allow-all tools/build.ts build/release | Out-Host } finally { Pop-Location }
  if ($LASTEXITCODE -ne 0) { throw 'the build failed' }
  Join-Path (Split-Path $PSScriptRoot) 'build/release'
}

function Install-ShortName([string] $Name) {
  $path = Join-Path $bin "$Name$ending"
  $other = @($path; Get-Command $Name -CommandType Application -All -ErrorAction Ignore | ForEach-Object Path) |
    Where-Object { Test-Foreign $_ } | Select-Object -First 1
  if ($other) {
    Write-Host "$Name is left to $other; ``xmarks $Name`` does the same"
    if (Test-Ours $path) { Remove-Installed $path }
    return
  }
  # The program knows the name it was started by. A script in between would parse the user's text a second time.
  Install-File "$Name$ending" {
    param($new)
    try { New-Item -ItemType HardLink -Path $new -Value $program } catch { [IO.File]::Copy($program, $new) }
  }
}

function Install-Xmarks {
  $build = if (Test-Path -LiteralPath (Join-Path $PSScriptRoot 'programs')) { $PSScriptRoot } else { Build-Release }
  $programs = 'xmarks', 'xmarks-hook', 'xmarks-summarize' | ForEach-Object { "$_$ending" }
  foreach ($name in $programs) {
    if (-not [IO.File]::Exists("$build/programs/$name")) { throw "this build has no executable $name; use install.sh" }
    if (Test-Foreign (Join-Path $bin $name)) {
      throw "$(Join-Path $bin $name) is another program; move it away or choose another -Prefix"
    }
  }
  [IO.Directory]::CreateDirectory($bin) | Out-Null
  Remove-Leftovers
  foreach ($name in $programs) { Install-File $name { param($new) [IO.File]::Copy("$build/programs/$name", $new) } }
  foreach ($name in [IO.File]::ReadAllLines("$build/short-names")) { Install-ShortName $name }
  foreach ($name in 'xmarks.ps1', 'xmarks.sh') {
    Install-File $name { param($new) [IO.File]::WriteAllText($new, "$marker`n$([IO.File]::ReadAllText("$build/$name"))") }
  }
  Write-Host "installed $(& $program --version) in $bin"
  if (($env:PATH -split [IO.Path]::PathSeparator).TrimEnd('\', '/') -notcontains $bin) {
    Write-Host "$bin is not on your PATH"
  }
}

function Uninstall-Xmarks {
  if (Test-Ours $program) {
    & $program uninstall --yes
    if ($LASTEXITCODE -ne 0) { throw 'the hooks could not be removed, so the programs stay' }
  }
  foreach ($stamp in Get-Content -LiteralPath $receipt -ErrorAction Ignore) {
    $path = Join-Path $bin ($stamp -split ' ', 2)[1]
    if (Test-Ours $path) { Remove-Installed $path }
  }
  Remove-Item -LiteralPath $receipt -ErrorAction Ignore
  Remove-Leftovers
  Write-Host "removed xmarks from $bin; your stars, notes and kept sessions stay in ~/.xmarks"
}

try {
  if ($Uninstall) { Uninstall-Xmarks } else { Install-Xmarks }
} catch {
  [Console]::Error.WriteLine("xmarks: $($_.Exception.Message)")
  exit 1
}
